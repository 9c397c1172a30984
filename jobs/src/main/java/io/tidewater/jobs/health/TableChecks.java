package io.tidewater.jobs.health;

import static io.tidewater.jobs.health.HealthCheck.count;

import io.tidewater.sinks.upkeep.TableHealth;
import java.util.List;
import java.util.stream.Stream;

/** Judges a table's files. Each threshold is above what regular maintenance leaves. */
final class TableChecks {
  private static final int MAX_SMALL_IN_PARTITION = 100;
  private static final double MAX_DELETED_SHARE = 0.4;
  private static final int FEW_DELETED_ROWS = 1_000;
  private static final int MAX_OVERDUE_SNAPSHOTS = 100;
  private static final double MAX_OVERDUE_SHARE = 0.1;
  private static final int MAX_SNAPSHOTS = 20_000;
  private static final int MAX_SMALL_MANIFESTS = 100;
  private static final String MAINTAIN =
      "Run `tidewater maintain`. If maintenance is running, look for its failures in the log.";

  private TableChecks() {}

  /** A tombstone table's snapshots stay for as long as its main table's, whatever their age. */
  static List<HealthCheck> of(String table, TableHealth health, boolean isTombstones) {
    return Stream.of(
            smallFiles(health.files()),
            deletedShare(health),
            equalityDeletes(health.equalityDeleteFiles()),
            snapshots(health.snapshots(), isTombstones ? 0 : health.overdueSnapshots()),
            manifests(health))
        .map(check -> check.about(table))
        .toList();
  }

  static List<HealthCheck> unreadable(String table, RuntimeException failure) {
    return Stream.of("small_files", "deleted_share", "equality_deletes", "snapshots", "manifests")
        .map(
            name ->
                HealthCheck.of(name, null, name.replace('_', ' ') + " unknown")
                    .about(table)
                    .warnIf(
                        name.equals("manifests"),
                        "The manifests cannot be read: %s.".formatted(failure.getMessage()),
                        "Check that this machine can read the table's storage."))
        .toList();
  }

  private static HealthCheck smallFiles(TableHealth.DataFiles files) {
    return HealthCheck.of(
            "small_files",
            files.small(),
            "%s, %s small".formatted(Plurals.count(files.all(), "data file"), count(files.small())))
        .warnIf(
            files.mostSmall() > MAX_SMALL_IN_PARTITION,
            "One partition has %s small files, which slows queries."
                .formatted(count(files.mostSmall())),
            MAINTAIN);
  }

  private static HealthCheck deletedShare(TableHealth health) {
    long percent = Math.round(100 * health.deletedShare());
    return HealthCheck.of("deleted_share", health.deletedShare(), percent + "% of rows deleted")
        .warnIf(
            health.deletedShare() > MAX_DELETED_SHARE && health.deletedRows() > FEW_DELETED_ROWS,
            percent + "% of the stored rows are deleted, and queries still read them.",
            MAINTAIN);
  }

  private static HealthCheck equalityDeletes(long files) {
    return HealthCheck.of("equality_deletes", files, Plurals.count(files, "equality delete file"))
        .warnIf(
            files > 0,
            "Another writer has left equality deletes, and a job cannot write to a table that has them.",
            "Stop that writer, and run `tidewater maintain --once`.");
  }

  private static HealthCheck snapshots(int all, int overdue) {
    return HealthCheck.of("snapshots", all, Plurals.count(all, "snapshot"))
        .warnIf(
            overdue > MAX_OVERDUE_SNAPSHOTS && overdue > MAX_OVERDUE_SHARE * all,
            count(overdue) + " snapshots are past their retention, and keep old files alive.",
            MAINTAIN)
        .warnIf(
            all > MAX_SNAPSHOTS,
            "Every commit writes the list of all %s snapshots.".formatted(count(all)),
            "Lower maintenance.keep-snapshots or raise checkpoint-interval, and run `tidewater maintain`.");
  }

  private static HealthCheck manifests(TableHealth health) {
    return HealthCheck.of(
            "manifests", health.manifests(), Plurals.count(health.manifests(), "manifest"))
        .warnIf(
            health.smallManifests() > MAX_SMALL_MANIFESTS,
            count(health.smallManifests()) + " small manifests slow the planning of queries.",
            MAINTAIN);
  }
}
