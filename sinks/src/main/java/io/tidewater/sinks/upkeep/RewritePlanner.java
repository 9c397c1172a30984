package io.tidewater.sinks.upkeep;

import io.tidewater.sinks.internal.files.LiveFiles;
import io.tidewater.sinks.internal.files.WriteBuffers;
import io.tidewater.sinks.upkeep.UpkeepPolicy.Effort;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.BinPacking;
import org.apache.iceberg.util.PartitionMap;
import org.apache.iceberg.util.PropertyUtil;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the files to rewrite, in groups that each become one file. Beside a stream, files are
 * merged only with ten of their own size, so a row is rewritten once for each tenfold growth of its
 * file.
 */
final class RewritePlanner {
  /** A rewrite remembers where each row went, in four bytes. */
  static final long MAX_ROWS = 16_000_000;

  private static final int FILES_IN_TIER = 10;
  private static final double SMALL = 0.75;
  private static final double STEADY_DELETED_SHARE = 0.3;
  private static final double THOROUGH_DELETED_SHARE = 0.1;
  private static final long CHEAP_BYTES = 16 << 20;
  private static final int DWARFS_BY = 4;
  private static final Duration COLD_AFTER = Duration.ofHours(1);

  private final Table table;
  private final long targetBytes;
  private final long coldUpTo;

  RewritePlanner(Table table) {
    this.table = table;
    this.targetBytes =
        PropertyUtil.propertyAsLong(
            table.properties(),
            TableProperties.WRITE_TARGET_FILE_SIZE_BYTES,
            TableProperties.WRITE_TARGET_FILE_SIZE_BYTES_DEFAULT);
    long cutOff = System.currentTimeMillis() - COLD_AFTER.toMillis();
    long cold = 0;
    for (Snapshot snapshot : table.snapshots()) {
      cold = Math.max(cold, snapshot.timestampMillis() < cutOff ? snapshot.sequenceNumber() : 0);
    }
    this.coldUpTo = cold;
  }

  long targetBytes() {
    return targetBytes;
  }

  /**
   * The groups, each of one partition.
   *
   * @param effort null to rewrite only what must be
   * @param must files that cannot stay, besides those with equality deletes
   */
  List<List<StoredFile>> plan(
      List<StoredFile> files, @Nullable Effort effort, Predicate<StoredFile> must) {
    Predicate<StoredFile> forced = must.or(StoredFile::hasEqualityDeletes);
    PartitionMap<List<StoredFile>> partitions = PartitionMap.create(table.specs());
    files.forEach(
        file ->
            partitions
                .computeIfAbsent(file.file().specId(), file.file().partition(), ArrayList::new)
                .add(file));
    List<List<StoredFile>> groups = new ArrayList<>();
    for (List<StoredFile> partition : partitions.values()) {
      boolean isThorough =
          effort == Effort.THOROUGH
              || (effort != null
                  && partition.stream()
                      .allMatch(file -> LiveFiles.sequence(file.file()) <= coldUpTo));
      Predicate<StoredFile> worthAlone =
          effort == null
              ? forced
              : isThorough
                  ? forced.or(
                      file -> file.deletedShare() >= THOROUGH_DELETED_SHARE || isUnsorted(file))
                  : forced.or(riddled(partition));
      Set<StoredFile> chosen = new LinkedHashSet<>(partition.stream().filter(worthAlone).toList());
      if (effort != null) {
        List<StoredFile> small =
            partition.stream()
                .filter(file -> weight(file) < SMALL * targetBytes && !chosen.contains(file))
                .toList();
        chosen.addAll(isThorough ? withoutGiants(small, chosen) : fullTiers(small));
      }
      List<StoredFile> inOrder =
          chosen.stream()
              .sorted(Comparator.comparingLong(file -> LiveFiles.sequence(file.file())))
              .toList();
      new BinPacking.ListPacker<StoredFile>(targetBytes, FILES_IN_TIER, false)
          .pack(inOrder, this::weight).stream()
              .filter(group -> group.size() > 1 || worthAlone.test(group.get(0)))
              .forEach(groups::add);
    }
    return groups;
  }

  /** Files with many deleted rows, once those rows matter to their partition. */
  private static Predicate<StoredFile> riddled(List<StoredFile> partition) {
    Predicate<StoredFile> riddled = file -> file.deletedShare() >= STEADY_DELETED_SHARE;
    long deleted = partition.stream().filter(riddled).mapToLong(StoredFile::deletedRows).sum();
    long rows = partition.stream().mapToLong(file -> file.file().recordCount()).sum();
    return deleted >= THOROUGH_DELETED_SHARE * rows ? riddled : file -> false;
  }

  /** Tiers go by rows, because the size of a tiny file is mostly its footer. */
  private List<StoredFile> fullTiers(List<StoredFile> small) {
    return small.stream()
        .collect(
            Collectors.groupingBy(
                file -> (int) Math.log10(Math.max(1.0, (double) file.liveRows()))))
        .values()
        .stream()
        .filter(
            tier ->
                tier.size() >= FILES_IN_TIER
                    || tier.stream().mapToLong(this::weight).sum() >= targetBytes)
        .flatMap(List::stream)
        .toList();
  }

  /** A large file is not rewritten for the sake of a few rows beside it. */
  private List<StoredFile> withoutGiants(List<StoredFile> small, Set<StoredFile> chosen) {
    List<StoredFile> left = new ArrayList<>(small);
    left.sort(Comparator.comparingLong(this::weight));
    long total = Stream.concat(left.stream(), chosen.stream()).mapToLong(this::weight).sum();
    while (!left.isEmpty()) {
      long largest = weight(left.get(left.size() - 1));
      if (largest <= CHEAP_BYTES || largest <= DWARFS_BY * (total - largest)) {
        break;
      }
      total -= largest;
      left.remove(left.size() - 1);
    }
    return left;
  }

  private boolean isUnsorted(StoredFile file) {
    return table.sortOrder().isSorted()
        && !Objects.equals(file.file().sortOrderId(), table.sortOrder().orderId());
  }

  /** The share of a full file that it takes, by bytes, by rows or by memory, in bytes. */
  private long weight(StoredFile file) {
    double share =
        Math.max(
            (double) file.liveRows() / MAX_ROWS,
            WriteBuffers.shareOfCopy(table, file.file()) * (1 - file.deletedShare()));
    return Math.max(file.liveBytes(), (long) (targetBytes * Math.min(1, share)));
  }
}
