package io.tidewater.operators.source;

import io.tidewater.operators.side.SideRecord;
import java.util.BitSet;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Stops a reader that would otherwise drain its topic into the dead letters. */
final class Breaker {
  static final int WINDOW = 10_000;

  private final double maxShare;
  private final BitSet isDead = new BitSet(WINDOW);
  private long records;
  private int dead;
  private @Nullable SideRecord latest;

  Breaker(double maxShare) {
    this.maxShare = maxShare;
  }

  void count(Reading reading) {
    int slot = (int) (records++ % WINDOW);
    dead -= isDead.get(slot) ? 1 : 0;
    isDead.set(slot, reading instanceof Reading.Dead);
    if (reading instanceof Reading.Dead letter) {
      dead++;
      latest = letter.record();
    }
    if (latest != null && records >= WINDOW && (double) dead / WINDOW > maxShare) {
      throw new SourceStoppedException(
              String.format(
                  Locale.ROOT,
                  "%,d of the last %,d records were dead letters, which is more than dead-letters.max-share (%s) allows. The latest, at offset %d of %s-%d: %s%nMend the pipeline file, or raise that share, and run again. Nothing is lost.",
                  dead,
                  WINDOW,
                  maxShare,
                  latest.source().offset(),
                  latest.source().topic(),
                  latest.source().partition(),
                  latest.reason()))
          .withoutRestart();
    }
  }
}
