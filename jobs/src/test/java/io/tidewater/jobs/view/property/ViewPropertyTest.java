package io.tidewater.jobs.view.property;

import io.tidewater.jobs.testing.JobRig;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.test.junit5.InjectMiniCluster;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/**
 * Every snapshot of a view equals its query at the snapshots that it names, whatever happens.
 * {@code -Dseed=N} repeats the changes and mishaps, though not when the jobs look. {@code
 * -Dviews=shown,hourly} runs only those views.
 */
@Tag("slow")
class ViewPropertyTest {
  @RegisterExtension static final MiniClusterExtension FLINK = JobRig.cluster(32);

  private static final long SEED = Long.getLong("seed", new Random().nextInt(1_000_000));
  private static final String CHOSEN = System.getProperty("views", ".*").replace(',', '|');
  private static final int VIEWS_AT_ONCE = 9;

  @TempDir Path directory;

  @Test
  void eachSnapshotEqualsTheQuery(@InjectMiniCluster MiniCluster flink) throws Exception {
    List<QueryCase> views = new ArrayList<>(List.of(JoinCases.TIERS, AggregateCases.OF_VIEW));
    views.addAll(StreamCases.ALL);
    views.add(
        QueryCase.together(
            "joins", Stream.concat(JoinCases.INNER.stream(), JoinCases.OUTER.stream()).toList()));
    views.add(QueryCase.together("conditions", JoinCases.OUTER_WITH_CONDITION));
    views.add(QueryCase.together("groups", AggregateCases.ALL));
    views.removeIf(view -> !view.name().matches(CHOSEN));
    try (ViewTrial trial = new ViewTrial(SEED, views, flink, directory, "hashmap")) {
      trial.run(4);
    }
  }

  /** Alone, a query has a plan and a key of its own. */
  @Test
  @Tag("soak")
  void soDoesThatOfEachQueryAlone(@InjectMiniCluster MiniCluster flink) throws Exception {
    List<QueryCase> all =
        Stream.of(
                List.of(JoinCases.TIERS, AggregateCases.OF_VIEW),
                StreamCases.ALL,
                JoinCases.INNER,
                JoinCases.OUTER,
                JoinCases.OUTER_WITH_CONDITION,
                AggregateCases.ALL)
            .flatMap(List::stream)
            .filter(view -> view.name().matches(CHOSEN))
            .toList();
    for (long seed = SEED; seed < SEED + Integer.getInteger("seeds", 4); seed++) {
      for (int from = 0; from < all.size(); from += VIEWS_AT_ONCE) {
        try (ViewTrial trial =
            new ViewTrial(
                seed,
                all.subList(from, Math.min(all.size(), from + VIEWS_AT_ONCE)),
                flink,
                Files.createTempDirectory(directory, "trial"),
                seed % 2 == 0 ? "rocksdb" : "hashmap")) {
          trial.run(1);
        }
      }
    }
  }
}
