package io.tidewater.cli.soak;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.ReachableFileUtil;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.SupportsPrefixOperations;

/** The figures of a soak over time, by quarter of its commits. */
final class Readings {
  static final int QUARTERS = 4;

  private record Reading(long time, Figure figure, long value) {}

  private final List<Reading> readings = new ArrayList<>();
  private final List<Long> quarterEnds = new ArrayList<>();
  private final List<Double> loads = new ArrayList<>();
  private final long start = System.currentTimeMillis();

  void endQuarter() {
    quarterEnds.add(System.currentTimeMillis());
    loads.add(ManagementFactory.getOperatingSystemMXBean().getSystemLoadAverage());
  }

  void take(Table table, Table tombstones) {
    TableMetadata metadata = ((HasTableOperations) table).operations().current();
    add(Figure.DATA_FILES, total(table, SnapshotSummary.TOTAL_DATA_FILES_PROP));
    add(Figure.DELETE_FILES, total(table, SnapshotSummary.TOTAL_DELETE_FILES_PROP));
    add(Figure.TOMBSTONE_FILES, total(tombstones, SnapshotSummary.TOTAL_DATA_FILES_PROP));
    add(Figure.MANIFESTS, table.currentSnapshot().allManifests(table.io()).size());
    add(Figure.SNAPSHOTS, metadata.snapshots().size());
    add(
        Figure.METADATA_FILE_KB,
        table.io().newInputFile(metadata.metadataFileLocation()).getLength() / 1000);
    List<FileInfo> files = new ArrayList<>();
    Set<String> logged = new HashSet<>();
    for (Table each : List.of(table, tombstones)) {
      ((SupportsPrefixOperations) each.io()).listPrefix(each.location() + "/").forEach(files::add);
      ReachableFileUtil.metadataFileLocations(each, false)
          .forEach(file -> logged.add(nameOf(file)));
    }
    Predicate<FileInfo> isLeftOver =
        file ->
            file.location().endsWith(".metadata.json") && !logged.contains(nameOf(file.location()));
    add(Figure.STORED_FILES, files.size());
    add(Figure.LOST_RACES_KB, kilobytes(files, isLeftOver));
    add(
        Figure.METADATA_FOLDERS_KB,
        kilobytes(files, isLeftOver.negate().and(file -> file.location().contains("/metadata/"))));
  }

  /** Adds what a {@link WriterProbe} wrote. */
  void addFrom(Path file) throws IOException {
    for (String line : Files.readAllLines(file)) {
      String[] parts = line.split(" ", -1);
      readings.add(
          new Reading(
              Long.parseLong(parts[0]), Figure.valueOf(parts[1]), Long.parseLong(parts[2])));
    }
  }

  long median(Figure figure, int quarter) {
    long[] values = sorted(figure, quarter);
    return values[values.length / 2];
  }

  String table() {
    StringBuilder text = new StringBuilder("Median (and highest) in each quarter\n");
    for (Figure figure : Figure.values()) {
      text.append(String.format(Locale.ROOT, "%-20s", figure));
      for (int quarter = 0; quarter < QUARTERS; quarter++) {
        long[] values = sorted(figure, quarter);
        text.append(
            String.format(
                Locale.ROOT, " | %,8d (%,8d)", median(figure, quarter), values[values.length - 1]));
      }
      text.append('\n');
    }
    for (int quarter = 0; quarter < QUARTERS; quarter++) {
      text.append(
          String.format(
              Locale.ROOT,
              "Quarter %d: %d s, load average %.1f%n",
              quarter + 1,
              (quarterEnds.get(quarter) - startOf(quarter)) / 1000,
              loads.get(quarter)));
    }
    return text.toString();
  }

  private long[] sorted(Figure figure, int quarter) {
    long[] values =
        readings.stream()
            .filter(
                reading ->
                    reading.figure == figure
                        && reading.time > startOf(quarter)
                        && reading.time <= quarterEnds.get(quarter))
            .mapToLong(Reading::value)
            .sorted()
            .toArray();
    assertThat(values).as("%s in quarter %d", figure, quarter + 1).isNotEmpty();
    return values;
  }

  private long startOf(int quarter) {
    return quarter == 0 ? start : quarterEnds.get(quarter - 1);
  }

  private void add(Figure figure, long value) {
    readings.add(new Reading(System.currentTimeMillis(), figure, value));
  }

  private static long kilobytes(List<FileInfo> files, Predicate<FileInfo> counts) {
    return files.stream().filter(counts).mapToLong(FileInfo::size).sum() / 1000;
  }

  private static String nameOf(String location) {
    return location.substring(location.lastIndexOf('/') + 1);
  }

  private static long total(Table table, String property) {
    Snapshot snapshot = table.currentSnapshot();
    return snapshot == null ? 0 : Long.parseLong(snapshot.summary().get(property));
  }
}
