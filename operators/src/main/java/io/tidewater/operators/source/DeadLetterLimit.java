package io.tidewater.operators.source;

import java.util.BitSet;
import java.util.Locale;

/**
 * Stops a job that would otherwise drain its topics into the dead letters. It sees all readers'
 * records.
 */
final class DeadLetterLimit {
  private static final int WINDOW = 10_000;

  private final double maxShare;
  private final BitSet isDead = new BitSet(WINDOW);
  private long records;
  private int dead;
  private String latest = "";

  DeadLetterLimit(double maxShare) {
    this.maxShare = maxShare;
  }

  void count(DeadLetterTally verdicts) {
    latest = verdicts.latest.isEmpty() ? latest : verdicts.latest;
    for (int i = 0; i < verdicts.records; i++) {
      int slot = (int) (records++ % WINDOW);
      dead += (verdicts.dead.get(i) ? 1 : 0) - (isDead.get(slot) ? 1 : 0);
      isDead.set(slot, verdicts.dead.get(i));
      if (records >= WINDOW && (double) dead / WINDOW > maxShare) {
        throw new SourceStoppedException(
                String.format(
                    Locale.ROOT,
                    "%,d of the last %,d records were dead letters, which is more than dead-letters.max-share (%s) allows. The latest is at %s%nMend the pipeline file, or raise that share, and run again. Nothing is lost.",
                    dead,
                    WINDOW,
                    maxShare,
                    latest))
            .withoutRestart();
      }
    }
  }
}
