package io.tidewater.jobs.status;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.jobs.progress.JobsProgress;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.sinks.progress.OffsetRange;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.streams.progress.Counts;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** What any of a pipeline's jobs has gone on without, as far as its tables tell. */
public record Losses(PipelineProgress progress) {
  private static final String LEFT_IN = "tidewater.left-in.";

  private static final String ACCEPTED = "tidewater.accepted-losses";
  private static final List<String> UNUSABLE = List.of("too-large", "too-old", "private");

  /** The offsets that were skipped, in the source topics and in the side topics. */
  public List<OffsetRange> gaps() {
    return gapsOf(progress.live(), progress.repair(), progress.replay());
  }

  /** A phrase for each loss. {@link #accept} stores their hash, so rewording one revokes that. */
  public List<String> all() {
    return of(progress.jobs(), progress.table(), progress.pipeline().target().isAggregated());
  }

  /** The same, from a table and its progress alone. */
  static List<String> of(JobsProgress progress, @Nullable Table table, boolean isAggregated) {
    // Unless events were held, the repair topic has only copies of what the table has.
    boolean hasHeld = isAggregated || progress.live().counts().getOrDefault(Counts.HELD, 0L) > 0;
    Progress repair = hasHeld ? progress.repair() : Progress.NONE;
    List<String> losses = new ArrayList<>();
    for (OffsetRange gap : gapsOf(progress.live(), repair, progress.replay())) {
      losses.add(
          "offsets %d to %d of %s-%d were skipped"
              .formatted(gap.from(), gap.to() - 1, gap.topic(), gap.partition()));
    }
    repair
        .topics()
        .forEach(
            (topic, position) -> {
              if (position.epoch() > 0 || Completeness.isRepairInAnotherTopic(progress, topic)) {
                losses.add(
                    "the held events of topic %s may be incomplete, since it was made again or truncated (epoch %d)"
                        .formatted(topic, position.epoch()));
              }
            });
    for (String reason : UNUSABLE) {
      long count = ignored(repair.counts(), reason);
      if (count > 0) {
        losses.add("repair ignored held events as %s (%d)".formatted(reason, count));
      }
    }
    long unrepaired = repair.counts().getOrDefault(Counts.UNREPAIRED, 0L);
    if (unrepaired > 0) {
      losses.add("repair left windows without their late events (%d)".formatted(unrepaired));
    }
    new TreeMap<>(table == null ? Map.<String, String>of() : table.properties())
        .forEach(
            (name, count) -> {
              if (name.startsWith(LEFT_IN)) {
                losses.add(
                    "held events were left in a former topic %s (%s)"
                        .formatted(name.substring(LEFT_IN.length()), count));
              }
            });
    return losses;
  }

  /** Whether there are none, or none since {@link #accept}. */
  public boolean areAccepted() {
    Table table = progress.table();
    return table == null || areAccepted(all(), table);
  }

  static boolean areAccepted(List<String> losses, Table table) {
    return losses.isEmpty() || digest(losses).equals(table.properties().get(ACCEPTED));
  }

  /** Notes in the table that it may count as complete in spite of exactly these. */
  public void accept() {
    Table table = progress.table();
    if (table != null && !areAccepted()) {
      table.updateProperties().set(ACCEPTED, digest(all())).commit();
    }
  }

  /** Notes that held events are in a topic that repair will not read, or that is gone. */
  public void recordLeftIn(String topic, long events) {
    Table table = progress.table();
    String count = Long.toString(events);
    if (table != null && !count.equals(table.properties().get(LEFT_IN + topic))) {
      table.updateProperties().set(LEFT_IN + topic, count).commit();
    }
  }

  /** The dead letters that are not in the table, with those that replay cannot use. */
  public long deadLetters() {
    PipelineProgress.SideJob replay = progress.ofReplay();
    return replay.backlog()
        + Stream.concat(UNUSABLE.stream(), Stream.of("backfill"))
            .mapToLong(reason -> ignored(replay.counts(), reason))
            .sum();
  }

  private static String digest(List<String> losses) {
    String text = String.join("\n", losses.stream().sorted().toList());
    return UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).toString();
  }

  /** Each of replay's passes meets the same gaps. */
  private static List<OffsetRange> gapsOf(Progress... jobs) {
    return Stream.of(jobs).flatMap(job -> job.gaps().stream()).distinct().toList();
  }

  private static long ignored(Map<String, Long> counts, String reason) {
    return counts.getOrDefault(Counts.IGNORED + "." + reason, 0L);
  }
}
