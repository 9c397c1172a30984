package io.tidewater.operators.source;

import java.util.BitSet;
import java.util.Locale;
import org.apache.flink.annotation.Internal;

/**
 * Stops the job when too many of the latest records, over all readers, are dead letters. A wrong
 * column type would otherwise send a whole topic to the dead-letter topic.
 */
@Internal
public final class DeadLetterLimit {
  /** How many of the latest records it looks at. */
  public static final int WINDOW = 10_000;

  private final double maxShare;
  private final BitSet isDead = new BitSet(WINDOW);
  private long records;
  private int dead;
  private String latest = "";

  public DeadLetterLimit(double maxShare) {
    this.maxShare = maxShare;
  }

  public void count(DeadLetterTally tally) {
    latest = tally.latest.isEmpty() ? latest : tally.latest;
    for (int i = 0; i < tally.records; i++) {
      int slot = (int) (records++ % WINDOW);
      dead += (tally.dead.get(i) ? 1 : 0) - (isDead.get(slot) ? 1 : 0);
      isDead.set(slot, tally.dead.get(i));
      if (records >= WINDOW && (double) dead / WINDOW > maxShare) {
        throw new SourceStoppedException(
                String.format(
                    Locale.ROOT,
                    "%,d of the last %,d records were dead letters, which is more than dead-letters.max-share (%s) allows. The latest is at %s%nFix the pipeline file, or raise that share, and run again. Nothing is lost.",
                    dead,
                    WINDOW,
                    maxShare,
                    latest))
            .withoutRestart();
      }
    }
  }
}
