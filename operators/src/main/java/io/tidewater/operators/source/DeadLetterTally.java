package io.tidewater.operators.source;

import io.tidewater.operators.internal.deadletters.ReasonSummary;
import io.tidewater.operators.side.SideRecord;
import java.io.Serializable;
import java.util.BitSet;
import org.apache.flink.annotation.Internal;
import org.jspecify.annotations.Nullable;

/** Which of a reader's latest records were dead letters, in their order. */
@Internal
public final class DeadLetterTally implements Serializable {
  private static final long serialVersionUID = 1L;

  final BitSet dead = new BitSet();
  int records;

  /**
   * Where the last dead letter is from, and its reason without values, since this may be logged.
   */
  String latest = "";

  private transient @Nullable SideRecord letter;

  public void add(Reading reading) {
    if (reading instanceof Reading.Dead found) {
      dead.set(records);
      letter = found.record();
    }
    records++;
  }

  public boolean isEmpty() {
    return records == 0;
  }

  /** Gets it ready to be sent. */
  public DeadLetterTally closed(ReasonSummary reasons) {
    if (letter != null) {
      latest =
          "offset %d of %s-%d: %s"
              .formatted(
                  letter.source().offset(),
                  letter.source().topic(),
                  letter.source().partition(),
                  reasons.summarize(letter.reason()));
    }
    return this;
  }
}
