package io.tidewater.jobs.cluster;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.catalog.Catalogs.OpenCatalog;
import java.io.IOException;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The option that makes a job do its work once, however often it is deployed. */
final class RequestOption {
  @Spec(Spec.Target.MIXEE)
  private CommandSpec command;

  @Option(
      names = "--request",
      paramLabel = "ID",
      description =
          "Do nothing if the table records this request as done, and else record it once it is. Default: TIDEWATER_REQUEST.")
  private String id = System.getenv().getOrDefault("TIDEWATER_REQUEST", "");

  boolean isGiven() {
    return !id.isEmpty();
  }

  /** Whether the work is done already, which the user is then told. Changes no table. */
  boolean isDone(ClusterEnvironment cluster, Pipeline pipeline, Supplier<String> arguments)
      throws IOException, InterruptedException {
    if (!isGiven()) {
      return false;
    }
    String asked = arguments.get();
    Optional<Instant> done = inTable(cluster, pipeline, requests -> requests.find(id, asked));
    done.ifPresent(
        time ->
            cluster.note(
                "This request was done at %s, and is not repeated. For another `%s`, give another id; with the chart, change %2$s.nonce."
                    .formatted(time, command.name())));
    return done.isPresent();
  }

  void recordAsDone(ClusterEnvironment cluster, Pipeline pipeline, Supplier<String> arguments)
      throws IOException, InterruptedException {
    if (isGiven()) {
      String asked = arguments.get();
      inTable(
          cluster,
          pipeline,
          requests -> {
            Instant now = Instant.now();
            requests.add(id, asked, now);
            return Optional.of(now);
          });
    }
  }

  /** The table of decoded rows, since the other of two tables may be dropped and rebuilt. */
  private Optional<Instant> inTable(
      ClusterEnvironment cluster,
      Pipeline pipeline,
      Function<CompletedRequests, Optional<Instant>> action)
      throws IOException, InterruptedException {
    return cluster.prepare(
        () -> {
          try (OpenCatalog open = Catalogs.open(pipeline.catalog())) {
            Table table =
                open.catalog()
                    .loadTable(TableIdentifier.parse(pipeline.target().rowsTable().name()));
            return action.apply(new CompletedRequests(table, command.name()));
          } catch (NoSuchTableException | NoSuchNamespaceException e) {
            return Optional.empty();
          }
        });
  }
}
