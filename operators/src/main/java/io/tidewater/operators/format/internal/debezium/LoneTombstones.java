package io.tidewater.operators.format.internal.debezium;

import java.util.BitSet;

/**
 * The keys that a Kafka tombstone has deleted on its own, as a small Bloom filter. Such a tombstone
 * takes its partition's highest position, though it may be from a stretch that is sent again. So
 * any later record of its key is lifted to that position too. A key that is in the filter by chance
 * only loses its protection from such a stretch until the stretch has ended.
 *
 * @param position that of the latest; empty if there was none
 * @param keys never changed
 */
record LoneTombstones(String position, BitSet keys) {
  static final LoneTombstones NONE = new LoneTombstones("", new BitSet());

  /** Each byte of a key's hash sets one of 256 bits. */
  private static final int PROBES = 3;

  LoneTombstones with(int keyHash, String newPosition) {
    BitSet more = (BitSet) keys.clone();
    for (int probe = 0; probe < PROBES; probe++) {
      more.set(bit(keyHash, probe));
    }
    return new LoneTombstones(newPosition, more);
  }

  boolean mayHave(int keyHash) {
    for (int probe = 0; probe < PROBES; probe++) {
      if (!keys.get(bit(keyHash, probe))) {
        return false;
      }
    }
    return true;
  }

  private static int bit(int keyHash, int probe) {
    return (keyHash >>> (Byte.SIZE * probe)) & 0xFF;
  }
}
