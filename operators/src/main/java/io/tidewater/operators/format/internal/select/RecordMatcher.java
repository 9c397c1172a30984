package io.tidewater.operators.format.internal.select;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.UnavailableException;
import java.util.List;
import java.util.Objects;

/** Tests records against the conditions of a {@link Selection}. An instance serves one thread. */
public final class RecordMatcher {
  private final List<FieldCondition> conditions;
  private final List<FieldFinder> finders;
  private final Encoding.Reader values;

  RecordMatcher(List<FieldCondition> conditions, Encoding.Reader values) {
    this.conditions = conditions;
    this.finders = conditions.stream().map(each -> new FieldFinder(each.field())).toList();
    this.values = values;
  }

  /** Whether the record surely fails a condition. One without a value does not. */
  public boolean isOfOthers(KafkaRecord record) throws UnavailableException {
    try {
      return record.value() != null && !matches(record);
    } catch (BadValueException unknown) {
      return false;
    }
  }

  /**
   * For a record that has a value.
   *
   * @throws BadValueException if no condition fails, and one cannot be tested
   */
  boolean matches(KafkaRecord record) throws BadValueException, UnavailableException {
    if (conditions.isEmpty()) {
      return true;
    }
    Payload value = values.skimValue(Objects.requireNonNull(record.value()), record);
    BadValueException fault = null;
    for (int i = 0; i < finders.size(); i++) {
      try {
        if (!conditions.get(i).text().equals(finders.get(i).textIn(value))) {
          return false;
        }
      } catch (BadValueException e) {
        fault = e;
      }
    }
    if (fault != null) {
      throw fault;
    }
    return true;
  }
}
