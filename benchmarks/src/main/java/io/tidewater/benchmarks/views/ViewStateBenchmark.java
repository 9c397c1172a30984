package io.tidewater.benchmarks.views;

import static org.apache.iceberg.types.Types.NestedField.optional;

import io.tidewater.benchmarks.events.Oracle;
import io.tidewater.benchmarks.events.Rows;
import io.tidewater.benchmarks.jobs.Settings;
import io.tidewater.benchmarks.rig.Lake;
import io.tidewater.benchmarks.rig.ProcessStarter;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.SplittableRandom;
import org.apache.flink.table.data.TimestampData;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;

/**
 * The state of a join of clicks to impressions by time, after a stream and after ten times that.
 */
public record ViewStateBenchmark(int keys) implements ViewBenchmark {
  private static final int SCALE = 10;
  private static final Set<Integer> MEASURED_AT = Set.of(1, 2, 5, SCALE);

  /** Of a minute each. The job keeps about six, so a shorter stream would not fill its state. */
  private static final int FIRST_COMMITS = 8;

  private static final int KEYS_FOR_IMPRESSION = 100;
  private static final long MINUTE = Duration.ofMinutes(1).toMillis();
  private static final long START = Instant.parse("2026-03-02T00:00:00Z").toEpochMilli();

  /** Several checkpoints, in which the job lets old rows go. */
  private static final Duration SETTLING = Duration.ofSeconds(2);

  private static final Types.NestedField ID = optional(1, "impression_id", Types.LongType.get());
  private static final Types.NestedField SHOWN =
      optional(2, "shown_at", Types.TimestampType.withZone());
  private static final Types.NestedField CLICKED =
      optional(3, "clicked_at", Types.TimestampType.withZone());

  private record Click(long impression, long shownAt, long at) {}

  @Override
  public String name() {
    return "view-state";
  }

  @Override
  public int events() {
    return SCALE * FIRST_COMMITS * impressionsInMinute();
  }

  @Override
  public Map<String, Double> run(ProcessStarter starter) throws Exception {
    Map<String, Double> figures = new LinkedHashMap<>();
    Path folder = starter.newFolder();
    FlinkSavepoints savepoints = new FlinkSavepoints();
    List<Long> sizes = new ArrayList<>();
    try (Lake lake = new Lake(folder);
        InputTable impressions = new InputTable(lake, folder, "bench.impressions", ID, SHOWN);
        InputTable clicks = new InputTable(lake, folder, "bench.clicks", ID, CLICKED);
        RunningView view =
            new RunningView(
                starter,
                lake,
                folder,
                name(),
                Map.of("VIEW", Settings.TABLE, "PORT", String.valueOf(savepoints.port)))) {
      Rows pairs = new Rows();
      Queue<Click> coming = new PriorityQueue<>(Comparator.comparingLong(Click::at));
      for (int minute = 0; minute < SCALE * FIRST_COMMITS; minute++) {
        show(minute, impressions, coming);
        click(minute, coming, clicks, pairs);
        impressions.commit();
        view.await(clicks.commit());
        if ((minute + 1) % FIRST_COMMITS == 0
            && MEASURED_AT.contains((minute + 1) / FIRST_COMMITS)) {
          view.runFor(SETTLING);
          view.requireEqualTo(new Oracle(new Schema(ID, SHOWN, CLICKED), pairs));
          long bytes = savepoints.liveBytes(view.process, folder);
          sizes.add(bytes);
          figures.put(
              String.format(
                  Locale.ROOT,
                  "State after %,d impressions and %,d pairs, kB",
                  (minute + 1) * impressionsInMinute(),
                  pairs.size()),
              bytes / 1e3);
        }
      }
    }
    figures.put("The last over the first", (double) sizes.get(sizes.size() - 1) / sizes.get(0));
    return figures;
  }

  /**
   * Every other impression gets a click within 80 seconds, so a quarter of those are out of range.
   */
  private void show(int minute, InputTable impressions, Queue<Click> coming) {
    SplittableRandom random = new SplittableRandom(minute);
    int count = impressionsInMinute();
    for (long id = (long) minute * count; id < (minute + 1L) * count; id++) {
      long at = START + id * MINUTE / count;
      impressions.put(id, TimestampData.fromEpochMillis(at));
      if (id % 2 == 0) {
        coming.add(new Click(id, at, at + random.nextLong(MINUTE * 4 / 3)));
      }
    }
  }

  private static void click(int minute, Queue<Click> coming, InputTable clicks, Rows pairs) {
    while (!coming.isEmpty() && coming.element().at < START + (minute + 1) * MINUTE) {
      Click click = coming.remove();
      clicks.put(click.impression, TimestampData.fromEpochMillis(click.at));
      if (click.at - click.shownAt <= MINUTE) {
        pairs.add(
            List.of(
                click.impression,
                Instant.ofEpochMilli(click.shownAt).atOffset(ZoneOffset.UTC),
                Instant.ofEpochMilli(click.at).atOffset(ZoneOffset.UTC)));
      }
    }
  }

  private int impressionsInMinute() {
    return keys / KEYS_FOR_IMPRESSION;
  }
}
