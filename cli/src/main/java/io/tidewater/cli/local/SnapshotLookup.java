package io.tidewater.cli.local;

import io.tidewater.cli.terminal.CommandException;
import io.tidewater.jobs.pipeline.yaml.values.Instants;
import io.tidewater.sinks.TableScans;
import io.tidewater.sinks.model.ViewDefinition;
import io.tidewater.sinks.view.ViewProgress;
import java.math.BigInteger;
import java.time.Instant;
import java.util.Optional;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;

/** Finds the snapshot that a command line names. */
public final class SnapshotLookup {
  public static final String FORMS =
      "A snapshot's id, a branch or tag, or an instant such as 2026-03-02T10:00:00Z.";

  private SnapshotLookup() {}

  /** An instant names what {@code main} showed then. */
  public static Snapshot find(Table table, String option, String text) {
    Snapshot named = table.snapshot(text);
    if (named != null) {
      return named;
    }
    if (text.matches("-?\\d{1,19}") && new BigInteger(text).bitLength() < Long.SIZE) {
      return existing(table, Long.parseLong(text));
    }
    Instant instant =
        Instants.parse(text)
            .orElseThrow(
                () ->
                    CommandException.badUsage(
                        "%s takes a snapshot's id, a branch or tag that exists, or an instant with its zone, not '%s'."
                            .formatted(option, text)));
    return table.history().stream()
        .filter(entry -> entry.timestampMillis() <= instant.toEpochMilli())
        .reduce((older, newer) -> newer)
        .map(entry -> existing(table, entry.snapshotId()))
        .orElseThrow(
            () ->
                CommandException.failed(
                    "The table has no snapshot from %s or before: it is younger, or those have expired."
                        .formatted(instant)));
  }

  /** Rows are shown in today's columns, which for a view may not be those that they had. */
  public static Optional<String> noteOnColumns(Table table, Snapshot snapshot) {
    boolean isAhead =
        ViewDefinition.Next.in(table.properties())
            .filter(
                next ->
                    ViewProgress.of(TableScans.asOf(table, snapshot.snapshotId()))
                        .filter(then -> then.generation() >= next.generation())
                        .isPresent())
            .isPresent();
    return isAhead || ViewDefinition.hadOtherColumns(table, snapshot)
        ? Optional.of(
            "Snapshot %d holds the rows of another query. They are shown in the columns that the view has now, and are null in any that this query lacks or gives another type."
                .formatted(snapshot.snapshotId()))
        : Optional.empty();
  }

  private static Snapshot existing(Table table, long id) {
    Snapshot snapshot = table.snapshot(id);
    if (snapshot == null) {
      throw CommandException.failed(
          "The table has no snapshot %d: it has expired, or never existed.".formatted(id));
    }
    return snapshot;
  }
}
