package io.tidewater.jobs.unchanged;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Which rows have had a value that may be out of line, and which rows have been seen at all. Most
 * tables have no such value, and then this is one bit for each key.
 */
final class LargeValues {
  /** Past this many versions, a field that has had such a value is taken to have it in all rows. */
  static final int MAX_VERSIONS = 200_000;

  private static final int KEY_BITS = 27;

  private record Version(KafkaCoordinates place, Set<String> large) {}

  private final BitSet seen = new BitSet();
  private final Map<String, List<Version>> byKey = new HashMap<>();
  private final Set<String> inAllRows = new HashSet<>();
  private int versions;

  /** Notes a version in any order. Small ones count only once a large one of the key is noted. */
  void add(String key, KafkaCoordinates place, Set<String> large) {
    if (large.isEmpty() && !byKey.containsKey(key)) {
      return;
    }
    // Rows without a key cannot be told apart.
    if (versions >= MAX_VERSIONS || key.isEmpty()) {
      inAllRows.addAll(large);
      return;
    }
    List<Version> ofKey = byKey.computeIfAbsent(key, unused -> new ArrayList<>(1));
    ofKey.add(new Version(place, Set.copyOf(large)));
    versions++;
  }

  /** Notes the version that is next in its partition, and forgets those before it. */
  void replace(String key, KafkaCoordinates place, Set<String> large) {
    List<Version> ofKey = byKey.get(key);
    if (ofKey != null) {
      int before = ofKey.size();
      ofKey.removeIf(version -> !place.isBefore(version.place));
      versions -= before - ofKey.size();
      if (ofKey.isEmpty()) {
        byKey.remove(key);
      }
    }
    add(key, place, large);
  }

  void see(String key) {
    seen.set(bitOf(key));
  }

  boolean hasSeen(String key) {
    return seen.get(bitOf(key));
  }

  /** The fields that may have been out of line just before this place. */
  Set<String> before(String key, KafkaCoordinates place) {
    Set<String> elsewhere = new HashSet<>();
    Version previous = null;
    for (Version version : byKey.getOrDefault(key, List.of())) {
      if (!version.place.sharesLogWith(place)) {
        elsewhere.addAll(version.large);
      } else if (version.place.isBefore(place)
          && (previous == null || !version.place.isBefore(previous.place))) {
        previous = version;
      }
    }
    Set<String> large = new HashSet<>(previous == null ? elsewhere : previous.large);
    large.addAll(inAllRows);
    return large;
  }

  boolean hasNoLargeValue() {
    return byKey.isEmpty();
  }

  private static int bitOf(String key) {
    return (key.hashCode() * 0x9E3779B1) >>> (Integer.SIZE - KEY_BITS);
  }
}
