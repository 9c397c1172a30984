package io.tidewater.jobs.view.property;

import io.tidewater.jobs.view.ViewRig;
import io.tidewater.sinks.internal.state.StoredProgress;
import io.tidewater.sinks.progress.TableProgress;
import io.tidewater.sinks.view.ViewProgress;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.StreamSupport;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;

/** Keeps the rows of every snapshot, as Iceberg's own reader sees them, and judges the views'. */
final class SnapshotLedger {
  private final ViewRig rig;
  private final Map<Long, List<OracleRow>> rows = new HashMap<>();
  private final Set<Long> judged = new HashSet<>();
  private final Set<String> withRows = new HashSet<>();
  private final Map<String, String> firstFaults = new TreeMap<>();

  SnapshotLedger(ViewRig rig) {
    this.rig = rig;
  }

  /** Reads the table's new snapshots, which may then expire. */
  void record(String name) {
    Table table = rig.table(name);
    table.snapshots().forEach(snapshot -> rowsAt(table, snapshot.snapshotId()));
  }

  /** Compares each new snapshot of the view with the oracle at the snapshots that it names. */
  void judge(QueryCase view) {
    Table table = rig.table(view.table());
    for (Snapshot snapshot : table.snapshots()) {
      if (judged.add(snapshot.snapshotId())) {
        Optional<ViewProgress> progress = progressOf(snapshot);
        List<String> wanted =
            progress.map(at -> view.oracle().lines(tablesAt(at)).toList()).orElse(List.of());
        List<String> found =
            rowsAt(table, snapshot.snapshotId()).stream()
                .map(row -> Oracles.line(row.values().values().toArray()))
                .toList();
        if (!wanted.isEmpty()) {
          withRows.add(view.name());
        }
        if (!without(wanted, found).isEmpty() || !without(found, wanted).isEmpty()) {
          firstFaults.putIfAbsent(
              view.name(),
              "at %s, it lacks %s and must not have %s"
                  .formatted(
                      progress
                          .map(at -> "step " + at.generation() + "." + at.step())
                          .orElse("no step"),
                      without(wanted, found),
                      without(found, wanted)));
        }
      }
    }
  }

  /** What was first wrong with each view. */
  Map<String, String> faults() {
    return firstFaults;
  }

  /** The views whose oracle has ever given a row. */
  Set<String> withRows() {
    return withRows;
  }

  int snapshotsJudged() {
    return judged.size();
  }

  private QueryCase.Tables tablesAt(ViewProgress progress) {
    return name -> {
      Long snapshot = progress.inputs().get("shop." + name).snapshot();
      if (snapshot != null && !rows.containsKey(snapshot)) {
        record("shop." + name);
      }
      return snapshot == null ? List.of() : Objects.requireNonNull(rows.get(snapshot), name);
    };
  }

  private List<OracleRow> rowsAt(Table table, long snapshot) {
    return rows.computeIfAbsent(
        snapshot,
        unused -> {
          try (var records = IcebergGenerics.read(table).useSnapshot(snapshot).build()) {
            return StreamSupport.stream(records.spliterator(), false).map(OracleRow::of).toList();
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
  }

  private static Optional<ViewProgress> progressOf(Snapshot snapshot) {
    return StoredProgress.isIn(snapshot)
        ? ViewProgress.of(
            StoredProgress.parse(StoredProgress.entriesIn(snapshot.summary()))
                .of(TableProgress.LIVE))
        : Optional.empty();
  }

  private static List<String> without(List<String> lines, List<String> others) {
    List<String> left = new ArrayList<>(lines);
    others.forEach(left::remove);
    Collections.sort(left);
    return left;
  }
}
