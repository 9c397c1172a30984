package io.tidewater.cli.status;

import static java.util.stream.Collectors.joining;

import io.tidewater.jobs.health.Plurals;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.jobs.publish.Publication;
import io.tidewater.jobs.status.Losses;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TopicPosition;
import io.tidewater.streams.progress.Counts;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** The status for people. */
public final class StatusText {

  private static final List<String> OF_SIDE_JOBS =
      List.of(Counts.READ, Counts.ACCEPTED, Counts.DEAD, Counts.IGNORED);

  private StatusText() {}

  /** A few labelled lines. */
  public static String of(PipelineProgress progress) {
    Progress live = progress.live();
    List<String> lines =
        linesOfTable(progress.pipeline().target().table().name(), progress.table());
    lines.add(
        line(
            "Watermark",
            Objects.toString(live.watermark(), "none yet")
                + progress
                    .heldBackBy()
                    .map(partition -> ", held back by " + partition)
                    .orElse("")));
    if (!progress.idlePartitions().isEmpty()) {
      lines.add(line("Idle", String.join(" ", progress.idlePartitions())));
    }
    PipelineProgress.Spread disorder = progress.disorder();
    lines.add(
        line(
            "Lateness",
            "p50 %s, p99 %s, max %s"
                .formatted(text(disorder.p50()), text(disorder.p99()), text(disorder.max()))));
    lines.add(line("Records", counts(live.counts(), Counts.ALL)));
    live.topics().forEach((name, topic) -> lines.add(line("Offsets", offsets(name, topic))));
    lines.addAll(LossStatus.lines(new Losses(progress)));
    addIfUsed("Repair", progress.ofRepair(), lines);
    addIfUsed("Replay", progress.ofReplay(), lines);
    if (!progress.backfill().counts().isEmpty()) {
      lines.add(
          line(
              "Backfill",
              counts(progress.backfill().counts(), OF_SIDE_JOBS)
                  + (progress.backfillAwaitingWindows().isEmpty()
                      ? ""
                      : "; some await their windows")));
    }
    Publication.of(progress)
        .ifPresent(publication -> lines.addAll(PublishStatus.lines(progress, publication)));
    lines.addAll(NoticeStatus.lines(progress));
    return String.join("\n", lines);
  }

  /** One line, for the end of a run. */
  public static String summary(PipelineProgress progress) {
    return taken(progress.staged()) + heldBack(progress);
  }

  /** A sentence after a space, if the table has staged data. */
  public static String heldBack(PipelineProgress progress) {
    return Publication.of(progress)
        .flatMap(Publication::reason)
        .map(
            reason ->
                " New data is staged, not published: " + reason + ". See `tidewater publish`.")
        .orElse("");
  }

  private static String taken(PipelineProgress progress) {
    Map<String, Long> counts = progress.live().counts();
    long backlog = progress.ofRepair().backlog();
    return String.format(
        Locale.ROOT,
        "Table %s has taken %s in all: %s. Watermark: %s.%s%s",
        progress.pipeline().target().table().name(),
        Plurals.count(counts.getOrDefault(Counts.READ, 0L), "record"),
        counts(
            counts,
            counts.getOrDefault(Counts.HELD, 0L) > 0
                ? List.of(Counts.ACCEPTED, Counts.HELD, Counts.DEAD)
                : List.of(Counts.ACCEPTED, Counts.DEAD)),
        Objects.toString(progress.live().watermark(), "none yet"),
        progress.ofReplay().backlog() == 0
            ? ""
            : " `tidewater peek PIPELINE dead` shows the dead letters.",
        backlog == 0
            ? ""
            : String.format(Locale.ROOT, " `tidewater repair` has a backlog of %,d.", backlog));
  }

  /** The counts and the backlog of the repair job or the replay job. */
  public static String sideJob(PipelineProgress.SideJob job) {
    return counts(job.counts(), OF_SIDE_JOBS)
        + String.format(Locale.ROOT, "; backlog %,d", job.backlog());
  }

  private static void addIfUsed(String label, PipelineProgress.SideJob job, List<String> lines) {
    if (job.backlog() > 0 || !job.counts().isEmpty()) {
      lines.add(line(label, sideJob(job)));
    }
  }

  /** The chosen counts, then those that only some jobs have. */
  private static String counts(Map<String, Long> counts, List<String> chosen) {
    return Stream.concat(
            chosen.stream(), counts.keySet().stream().filter(name -> !Counts.ALL.contains(name)))
        .map(name -> String.format(Locale.ROOT, "%,d %s", counts.getOrDefault(name, 0L), name))
        .collect(joining(", "));
  }

  /** Such as {@code orders 0:120 1:98}. */
  public static String offsets(String name, TopicPosition topic) {
    return name
        + (topic.epoch() > 0 ? " (epoch " + topic.epoch() + ")" : "")
        + topic.offsets().entrySet().stream()
            .map(entry -> entry.getKey() + ":" + entry.getValue())
            .collect(joining(" ", " ", ""));
  }

  /** Such as {@code 1h5m3.2s}. */
  private static String text(Duration duration) {
    return duration.toString().substring("PT".length()).toLowerCase(Locale.ROOT);
  }

  static String line(String label, String text) {
    return "%-11s%s".formatted(label, text);
  }

  static List<String> linesOfTable(String name, @Nullable Table table) {
    Snapshot snapshot = table == null ? null : table.currentSnapshot();
    List<String> lines = new ArrayList<>();
    lines.add(line("Table", name + (table == null ? " (not created yet)" : "")));
    lines.add(
        line(
            "Snapshot",
            snapshot == null
                ? "none yet"
                : snapshot.snapshotId()
                    + ", committed "
                    + Instant.ofEpochMilli(snapshot.timestampMillis())));
    return lines;
  }
}
