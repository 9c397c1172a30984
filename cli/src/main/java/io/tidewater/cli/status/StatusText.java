package io.tidewater.cli.status;

import static java.util.stream.Collectors.joining;

import io.tidewater.jobs.Counts;
import io.tidewater.sinks.progress.OffsetRange;
import io.tidewater.sinks.progress.Progress;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.apache.iceberg.Snapshot;

/** The status for people. */
public final class StatusText {

  private StatusText() {}

  /** A few labelled lines. */
  public static String of(Status status) {
    Progress progress = status.progress();
    Snapshot snapshot = status.snapshot();
    List<String> lines = new ArrayList<>();
    lines.add(
        line(
            "Table",
            status.table() + (status.metadataLocation() == null ? " (not created yet)" : "")));
    lines.add(
        line(
            "Snapshot",
            snapshot == null
                ? "none yet"
                : snapshot.snapshotId()
                    + ", committed "
                    + Instant.ofEpochMilli(snapshot.timestampMillis())));
    lines.add(line("Watermark", Objects.toString(progress.watermark(), "none yet")));
    lines.add(
        line(
            "Records",
            Counts.ALL.stream()
                .map(name -> String.format(Locale.ROOT, "%,d %s", status.count(name), name))
                .collect(joining(", "))));
    progress
        .topics()
        .forEach(
            (name, topic) ->
                lines.add(
                    line(
                        "Offsets",
                        name
                            + (topic.epoch() > 0 ? " (epoch " + topic.epoch() + ")" : "")
                            + topic.offsets().entrySet().stream()
                                .map(entry -> entry.getKey() + ":" + entry.getValue())
                                .collect(joining(" ", " ", "")))));
    for (OffsetRange gap : progress.gaps()) {
      lines.add(
          line(
              "Skipped",
              gap.topic()
                  + "-"
                  + gap.partition()
                  + ", offsets "
                  + gap.from()
                  + " to "
                  + (gap.to() - 1)));
    }
    return String.join("\n", lines);
  }

  private static String line(String label, String text) {
    return "%-11s%s".formatted(label, text);
  }
}
