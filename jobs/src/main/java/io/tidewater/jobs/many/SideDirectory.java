package io.tidewater.jobs.many;

import io.tidewater.jobs.launch.SideTopicJob;
import io.tidewater.jobs.pipeline.many.TableInventory;
import io.tidewater.jobs.pipeline.many.TableRoute;
import io.tidewater.jobs.pipeline.many.TableSet;
import io.tidewater.operators.internal.routing.Route;
import io.tidewater.operators.internal.routing.RouteDirectory;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.streams.internal.routes.UnwiredFlow;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The routes of the repair or the replay job: one for each table that exists, all reading one side
 * topic.
 *
 * @param only the one table to serve; null for all
 */
record SideDirectory(TableSet set, SideTopicJob job, RouteOptions options, @Nullable String only)
    implements RouteDirectory {
  /** Finding the tables loads each of them. */
  private static final Duration BETWEEN_SEARCHES = Duration.ofSeconds(30);

  @Override
  public List<String> wiredRoutes() {
    return List.of();
  }

  @Override
  public Session open() {
    return new Tables();
  }

  private final class Tables implements Session {
    private final LazyCatalog catalog = new LazyCatalog(set.common().connections());
    private final Map<String, TableRoute> routes = new ConcurrentHashMap<>();
    private final Set<String> passedOver = new HashSet<>();
    private long searchAgainAt = System.nanoTime();

    @Override
    public Map<String, List<String>> wanted(Set<String> topics) {
      if (System.nanoTime() - searchAgainAt >= 0) {
        for (TableRoute route : existing()) {
          if (!passedOver.contains(route.table()) && !route.topics().isEmpty()) {
            if (routes.containsKey(route.table()) || mayHaveRecords(route)) {
              routes.put(route.table(), route);
            } else {
              passedOver.add(route.table());
            }
          }
        }
        searchAgainAt = System.nanoTime() + BETWEEN_SEARCHES.toNanos();
      }
      List<String> topic = List.of(job.topicOf(set.common()));
      return routes.keySet().stream().collect(Collectors.toMap(name -> name, name -> topic));
    }

    @Override
    public Optional<Route> prepare(String name, List<String> topics) throws Exception {
      return Lasting.ifUsers(
          () -> {
            var open =
                new RoutedPipeline(
                    set.fileOf(Objects.requireNonNull(routes.get(name))), catalog.get());
            if (Catalogs.find(catalog.get(), name).isEmpty() || !open.resolveColumnsFromTable()) {
              return Optional.empty();
            }
            UnwiredFlow parts = job.prepare(open.pipeline(), options.forTopics(topics)).unwired();
            return Optional.of(
                new Route(name, parts.source().settings(), List.of(), null, null, parts.flow()));
          });
    }

    @Override
    public Admission admit(String scout, String text) {
      throw new IllegalStateException("Only the live job has scouts");
    }

    @Override
    public void close() {
      catalog.close();
    }

    private List<TableRoute> existing() {
      return only == null
          ? TableInventory.find(set, catalog.get())
          : TableInventory.findOne(set, catalog.get(), only).stream().toList();
    }

    /** A table that sets no late event aside, and has none waiting, needs no repair. */
    private boolean mayHaveRecords(TableRoute route) {
      try {
        var open = new RoutedPipeline(set.fileOf(route), catalog.get());
        return job == SideTopicJob.REPLAY
            || open.pipeline().late().usesTopic()
            || job.backlogIn(open.progress()) > 0;
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        return true;
      } catch (RuntimeException toBeReportedByItsRoute) {
        return true;
      }
    }
  }
}
