package io.tidewater.sinks.internal.write;

import io.tidewater.sinks.internal.files.ColumnReader;
import io.tidewater.sinks.internal.files.PartFiles;
import io.tidewater.sinks.internal.index.KeyEncoder;
import io.tidewater.sinks.internal.index.KeyIndex;
import io.tidewater.sinks.internal.settings.SinkLayout;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.deletes.PositionDeleteIndex;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;

/**
 * Finds the stored change that comes just before each of a history's patches. The index knows a
 * key's newest change. For a patch that is older than that, the keys of all changes are read.
 */
final class PreviousChanges {
  /**
   * Patches of one key, oldest first, with no stored change between them.
   *
   * @param start the stored change before the first; null if there is none
   */
  record Chain(KeyIndex.@Nullable Place start, List<Integer> patches) {}

  private final SinkLayout layout;
  private final ChangeBuffer patches;
  private final KeyEncoder keys;

  /** By the history's key, and then by version. */
  private final Map<ByteBuffer, NavigableMap<byte[], Waiting>> byKey = new LinkedHashMap<>();

  /** The copies of one patch. */
  private static final class Waiting {
    final List<Integer> numbers = new ArrayList<>(1);

    /** The newest stored change between it and the patch before it. */
    KeyIndex.@Nullable Place previous;
  }

  PreviousChanges(SinkLayout layout, ChangeBuffer patches) {
    this.layout = layout;
    this.patches = patches;
    this.keys = new KeyEncoder(layout.identity(), layout.guarded().key());
  }

  void add(int number) {
    byKey
        .computeIfAbsent(
            ByteBuffer.wrap(keys.encode(patches.form(number).identity(patches.row(number)))),
            unused -> new TreeMap<>(Arrays::compareUnsigned))
        .computeIfAbsent(patches.version(number), unused -> new Waiting())
        .numbers
        .add(number);
  }

  List<Chain> find(WriterAttempt attempt, Table table, PartFiles files) {
    Map<ByteBuffer, NavigableMap<byte[], Waiting>> unknown = new HashMap<>();
    byKey.forEach(
        (key, ofKey) -> {
          KeyIndex.Place newest = attempt.guardedIndex().liveRow(ByteBuffers.toByteArray(key));
          if (newest != null && Arrays.compareUnsigned(newest.version(), ofKey.firstKey()) < 0) {
            ofKey.firstEntry().getValue().previous = newest;
          } else {
            unknown.put(key, ofKey);
          }
        });
    if (!unknown.isEmpty()) {
      files.finish();
      attempt.filesWithOwnKeys().forEach(file -> search(table, file, unknown));
    }
    List<Chain> chains = new ArrayList<>();
    for (NavigableMap<byte[], Waiting> ofKey : byKey.values()) {
      Chain chain = null;
      for (Waiting patch : ofKey.values()) {
        if (chain == null || patch.previous != null) {
          chain = new Chain(patch.previous, new ArrayList<>());
          chains.add(chain);
        }
        chain.patches.addAll(patch.numbers);
      }
    }
    return chains;
  }

  /** A row that a later change of its instant has replaced is an earlier version like any other. */
  private void search(
      Table table, DataFile file, Map<ByteBuffer, NavigableMap<byte[], Waiting>> wanted) {
    KeyEncoder versions = new KeyEncoder(layout.identity(), layout.orderBy());
    new ColumnReader(table, layout.identity())
        .read(
            file,
            PositionDeleteIndex.empty(),
            (row, position) -> {
              NavigableMap<byte[], Waiting> ofKey = wanted.get(ByteBuffer.wrap(keys.encode(row)));
              if (ofKey == null) {
                return;
              }
              byte[] version = versions.encode(row);
              Map.Entry<byte[], Waiting> next = ofKey.higherEntry(version);
              if (next != null) {
                KeyIndex.Place known = next.getValue().previous;
                if (known == null || Arrays.compareUnsigned(known.version(), version) < 0) {
                  next.getValue().previous = new KeyIndex.Place(version, file.location(), position);
                }
              }
            });
  }
}
