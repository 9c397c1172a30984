package io.tidewater.jobs.health.watch;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.yaml.PipelineFile;
import io.tidewater.jobs.pipeline.yaml.PipelineText;
import io.tidewater.jobs.pipeline.yaml.connections.ConnectionsReader.Destination;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.metrics.MetricGroup;
import org.junit.jupiter.api.Test;

class WatchRotaTest {
  private final Scope scope = new Scope();
  private final List<String> seen = new ArrayList<>();
  private final Set<String> broken = new HashSet<>();
  private final WatchRota rota =
      new WatchRota(
          scope,
          new WatchedTables(pipeline().connections()),
          Duration.ofSeconds(2),
          Duration.ofSeconds(1));

  @Test
  void aRoundTakesOnlyItsShareAndANewTableJoinsTheNextPass() {
    scope.names.addAll(List.of("a", "b", "c"));
    assertThat(round()).containsExactly("a", "b");
    assertThat(rota.period()).hasSeconds(4);

    scope.names.add("a2");
    assertThat(round()).containsExactly("c");
    assertThat(round()).containsExactly("a", "a2");
  }

  @Test
  void aTableThatFailsHidesNoOtherAndOneThatIsGoneIsMissed() {
    scope.names.addAll(List.of("a", "b"));
    broken.add("a");
    assertThat(round()).containsExactly("b");

    scope.names.remove("a");
    assertThat(round()).containsExactly("no a", "b");
  }

  private List<String> round() {
    seen.clear();
    rota.round(
        new WatchRota.Visitor() {
          @Override
          public void visit(WatchedPipeline pipeline) {
            if (broken.contains(pipeline.table())) {
              throw new IllegalStateException("unreadable");
            }
            seen.add(pipeline.table());
          }

          @Override
          public void miss(WatchedPipeline pipeline) {
            seen.add("no " + pipeline.table());
          }
        });
    return seen;
  }

  private static Pipeline pipeline() {
    String text =
        "{name: p, job: ingest, source: {topics: [t]}, columns: {at: timestamptz}, event-time: {column: at}, table: {name: n.t}}";
    return PipelineFile.of(new PipelineText("p.yaml", text, Map.of(), Destination.THIS_PROCESS))
        .pipeline();
  }

  private static final class Scope implements WatchScope {
    private static final long serialVersionUID = 1L;

    final Set<String> names = new HashSet<>();

    @Override
    public Set<String> candidates(WatchedTables tables) {
      return names;
    }

    @Override
    public Optional<WatchedPipeline> identify(String name, WatchedTables tables) {
      Pipeline pipeline = pipeline();
      return Optional.of(
              new WatchedPipeline(
                  name, name, pipeline.source().start(), StreamGauges.of(pipeline), Duration.ZERO))
          .filter(unused -> names.contains(name));
    }

    @Override
    public List<MetricGroup> groupsOf(String table, MetricGroup metrics) {
      return List.of(metrics);
    }
  }
}
