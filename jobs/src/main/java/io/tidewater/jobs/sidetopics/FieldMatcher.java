package io.tidewater.jobs.sidetopics;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.RecordField;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.internal.routing.FieldMatch;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Tells the records that are known to meet some conditions. For use by one thread. */
public final class FieldMatcher {
  private final Map<FieldMatch, RecordField.Reader> readers = new LinkedHashMap<>();

  public FieldMatcher(List<FieldMatch> matches) {
    matches.forEach(match -> readers.put(match, match.field().newReader()));
  }

  /** For a record that has a value. */
  public boolean matches(KafkaRecord record) throws UnavailableException {
    try {
      for (var match : readers.entrySet()) {
        if (!match.getKey().text().equals(match.getValue().textIn(record))) {
          return false;
        }
      }
      return true;
    } catch (BadValueException e) {
      return false;
    }
  }
}
