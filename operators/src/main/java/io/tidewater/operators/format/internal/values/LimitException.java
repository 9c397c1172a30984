package io.tidewater.operators.format.internal.values;

import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.RecordLimits;

/** A payload is past one of the {@link RecordLimits}. The message quotes nothing from it. */
public final class LimitException extends StreamConstraintsException {
  private static final long serialVersionUID = 1L;

  /** What can be too large. */
  public enum Limit {
    DEPTH("Document nesting depth", RecordLimits.DEPTH),
    TOKENS("Token count", RecordLimits.TOKENS),
    NAME("Name length", RecordLimits.NAME_BYTES),
    NUMBER("Number value length", RecordLimits.NUMBER_LENGTH),
    STRING("String value length", RecordLimits.RECORD_BYTES);

    private final String subject;
    private final int most;

    Limit(String subject, int most) {
      this.subject = subject;
      this.most = most;
    }

    void require(long found) throws LimitException {
      if (found > most) {
        throw new LimitException(this, found);
      }
    }
  }

  private final Limit limit;

  private LimitException(Limit limit, long found) {
    super(limit.subject + " (" + found + ") exceeds the maximum allowed (" + limit.most + ")");
    this.limit = limit;
  }

  public Limit limit() {
    return limit;
  }

  /** The fault, worded for a dead letter. */
  public BadValueException toBadValue() {
    return new BadValueException("past a limit: " + getOriginalMessage());
  }
}
