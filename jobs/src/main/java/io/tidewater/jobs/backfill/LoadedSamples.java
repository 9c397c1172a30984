package io.tidewater.jobs.backfill;

import static java.util.stream.Collectors.joining;

import io.tidewater.sinks.progress.Progress;
import io.tidewater.streams.progress.ProgressKeys;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Hashes of a few records of each earlier backfill. A row without a key is known by its source and
 * its place there, so an edited file or a rewritten table would load its rows again. A source that
 * has one of these records is likely to be that.
 */
final class LoadedSamples {
  private static final int FOR_EACH_SOURCE = 8;
  private static final int MOST = 16 * FOR_EACH_SOURCE;

  private final String sourceId;

  /** Each is a source's id, a colon and a hash. The newest are last. */
  private final List<String> ofOthers;

  /** The lowest hashes, which any order of the records gives. */
  private final NavigableSet<Long> own = new TreeSet<>();

  LoadedSamples(Progress backfill, String sourceId) {
    this.sourceId = sourceId;
    this.ofOthers = new ArrayList<>();
    for (String sample : backfill.notes().getOrDefault(ProgressKeys.SAMPLES, "").split(",", -1)) {
      if (sample.startsWith(sourceId + ":")) {
        own.add(hashIn(sample));
      } else if (!sample.isEmpty()) {
        ofOthers.add(sample);
      }
    }
  }

  /** Whether rows of this very source have been loaded. */
  boolean isBegun() {
    return !own.isEmpty();
  }

  /** Reads the source through, unless it is the first or has been begun. */
  boolean areRepeatedIn(BackfillSource source) throws IOException {
    if (ofOthers.isEmpty() || isBegun()) {
      return false;
    }
    Set<Long> loaded = ofOthers.stream().map(LoadedSamples::hashIn).collect(Collectors.toSet());
    AtomicBoolean found = new AtomicBoolean();
    source.forEach(entry -> found.compareAndSet(false, loaded.contains(hashOf(entry))));
    return found.get();
  }

  void add(BackfillSource.Entry entry) {
    if (own.add(hashOf(entry)) && own.size() > FOR_EACH_SOURCE) {
      own.pollLast();
    }
  }

  String toNote() {
    return Stream.concat(
            ofOthers.stream(),
            own.stream()
                .map(hash -> sourceId + ":" + Long.toUnsignedString(hash, Character.MAX_RADIX)))
        .skip(Math.max(0, ofOthers.size() + own.size() - MOST))
        .collect(joining(","));
  }

  private static long hashIn(String sample) {
    return Long.parseUnsignedLong(sample.substring(sample.indexOf(':') + 1), Character.MAX_RADIX);
  }

  private static long hashOf(BackfillSource.Entry entry) {
    byte[] value = entry.value();
    return UUID.nameUUIDFromBytes(value == null ? new byte[0] : value).getLeastSignificantBits();
  }
}
