package io.tidewater.sinks.internal.write;

import io.tidewater.sinks.internal.merge.MergeRule;
import io.tidewater.sinks.internal.merge.VersionedRow;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** For each of a history's keys, what some of its changes have carried up to any version. */
final class CarriedValues {
  private final MergeRule rule;
  private final Map<ByteBuffer, NavigableMap<byte[], VersionedRow>> byKey = new HashMap<>();

  /** The keys in which each entry is merged with those below it. */
  private final Set<ByteBuffer> folded = new HashSet<>();

  CarriedValues(MergeRule rule) {
    this.rule = rule;
  }

  void add(ByteBuffer key, VersionedRow change) {
    byKey
        .computeIfAbsent(key, unused -> new TreeMap<>(Arrays::compareUnsigned))
        .merge(change.version(), change, rule::merge);
    folded.remove(key);
  }

  /** The merge of the key's changes below this version; null if there are none. */
  @Nullable VersionedRow below(ByteBuffer key, byte[] version) {
    NavigableMap<byte[], VersionedRow> changes = byKey.get(key);
    if (changes == null) {
      return null;
    }
    if (folded.add(key)) {
      VersionedRow sum = null;
      for (Map.Entry<byte[], VersionedRow> change : changes.entrySet()) {
        sum = rule.merge(sum, change.getValue());
        change.setValue(sum);
      }
    }
    Map.Entry<byte[], VersionedRow> below = changes.lowerEntry(version);
    return below == null ? null : below.getValue();
  }
}
