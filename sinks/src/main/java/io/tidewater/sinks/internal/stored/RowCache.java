package io.tidewater.sinks.internal.stored;

import io.tidewater.sinks.internal.index.DiskMap;
import io.tidewater.sinks.internal.index.KeyIndex.Place;
import io.tidewater.sinks.internal.rows.RowForm;
import io.tidewater.sinks.internal.schema.EvolvedColumns;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.binary.BinarySegmentUtils;
import org.jspecify.annotations.Nullable;

/**
 * A writer's share of a partial table's rows, on local disk. Each is kept with its place in the
 * table, and counts only while the key index names that place, so any of them can be lost. It has
 * no file until it has a row.
 */
public final class RowCache implements AutoCloseable {
  /** A row grows as its events fill it. */
  private static final int SPARE_PERCENT = 50;

  private final Path directory;
  private final Map<String, Integer> numbers = new HashMap<>();
  private final Set<Integer> inUse = new HashSet<>();
  private final Set<String> loaded = new HashSet<>();
  private final List<RowForm> forms = new ArrayList<>();
  private final Map<RowForm, Boolean> fitting = new HashMap<>();
  private @Nullable RowForm fitted;
  private @Nullable DiskMap rows;
  private int nextNumber;
  private long erasures;

  RowCache(Path directory) {
    this.directory = directory;
  }

  /** The row at this place, in the wanted form; null if it must be read from its file. */
  public @Nullable RowData get(byte[] key, Place place, RowForm wanted) {
    DiskMap.Value entry = rows == null ? null : rows.get(key);
    if (entry == null
        || entry.position() != place.position()
        || !Objects.equals(numbers.get(place.location()), entry.file())) {
      return null;
    }
    MemorySegment bytes = MemorySegmentFactory.wrap(entry.version());
    RowForm form = forms.get(bytes.getInt(0));
    BinaryRowData row = new BinaryRowData(form.arity());
    row.pointTo(bytes, Integer.BYTES, bytes.size() - Integer.BYTES);
    return form.equals(wanted) || fits(form, wanted) ? form.convert(row, wanted) : null;
  }

  /** Keeps the row that is at this place, unless it is huge. */
  public void put(byte[] key, String location, int position, RowForm form, BinaryRowData row) {
    int length = Integer.BYTES + row.getSizeInBytes();
    if (rows == null) {
      rows = new DiskMap(directory, inUse::contains, SPARE_PERCENT);
    }
    if (key.length + length > DiskMap.MAX_ENTRY_BYTES) {
      rows.move(key, DiskMap.NO_FILE, 0);
      return;
    }
    if (!forms.contains(form)) {
      forms.add(form);
    }
    byte[] bytes = new byte[length];
    MemorySegmentFactory.wrap(bytes).putInt(0, forms.indexOf(form));
    BinarySegmentUtils.copyToBytes(
        row.getSegments(), row.getOffset(), bytes, Integer.BYTES, row.getSizeInBytes());
    rows.set(key, new DiskMap.Value(bytes, numberOf(location), position));
  }

  /** Makes the look-ups of these keys, which are about to come, quicker. */
  public void expect(byte[][] keys) {
    if (rows != null) {
      rows.expect(keys);
    }
  }

  /** Whether all of a file's rows were put here once, so that doing it again would gain nothing. */
  public boolean hasLoaded(String location) {
    return loaded.contains(location);
  }

  public void loaded(String location) {
    loaded.add(location);
  }

  /** Empties the cache and its files if the table has seen another erasure. */
  public void followErasures(long generation) {
    if (generation != erasures) {
      erasures = generation;
      close();
    }
  }

  public boolean isEmpty() {
    return rows == null;
  }

  public long bytesOnDisk() {
    return rows == null ? 0 : rows.bytesOnDisk();
  }

  @Override
  public void close() {
    loaded.clear();
    try (DiskMap unused = rows) {
      rows = null;
    }
  }

  /** Follows a row that a compaction has moved out of a file that is gone. */
  void moved(byte[] key, Place place) {
    int file = rows == null ? DiskMap.NO_FILE : rows.fileOf(key);
    if (rows != null && file != DiskMap.NO_FILE) {
      rows.move(
          key,
          inUse.contains(file) ? DiskMap.NO_FILE : numberOf(place.location()),
          place.position());
    }
  }

  /** Forgets a key's row, since another has replaced it. */
  void replaced(byte[] key) {
    if (rows != null) {
      rows.move(key, DiskMap.NO_FILE, 0);
    }
  }

  void retain(Predicate<String> isIndexed) {
    numbers.keySet().removeIf(isIndexed.negate());
    inUse.retainAll(new HashSet<>(numbers.values()));
    loaded.removeIf(isIndexed.negate());
  }

  /**
   * A column that was added since reads as its initial default, which only the file's reader knows.
   */
  private boolean fits(RowForm form, RowForm wanted) {
    if (!wanted.equals(fitted)) {
      fitted = wanted;
      fitting.clear();
      loaded.clear();
    }
    return fitting.computeIfAbsent(
        form, unused -> !EvolvedColumns.lackDefaulted(form.columns(), wanted.columns()));
  }

  private int numberOf(String location) {
    Integer number = numbers.get(location);
    if (number == null) {
      number = nextNumber;
      nextNumber = Math.incrementExact(nextNumber);
      numbers.put(location, number);
      inUse.add(number);
    }
    return number;
  }
}
