package io.tidewater.operators.internal.routing.reader;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.RecordField;
import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.internal.routing.FieldMatch;
import io.tidewater.operators.internal.routing.Route;
import io.tidewater.operators.internal.routing.RouteDirectory.Admission;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The decoder of a route that looks for new tables. It waits at a text until the enumerator has
 * made its table, and makes a dead letter of a record that no table can take.
 */
final class ScoutDecoder implements RecordFormat.Decoder {
  private static final Decoded PASSED = new Decoded.Ignored(FieldMatch.NOT_TAKEN);
  private static final int MAX_ASKED_AT_ONCE = 1000;

  private final Route.Scouting scouting;
  private final RecordField.Reader reader;
  private final Map<FieldMatch, RecordField.Reader> matches = new LinkedHashMap<>();

  // The task's thread writes the verdicts, and the fetcher's reads them.
  private final Map<String, Decoded> verdicts = new ConcurrentHashMap<>();
  private final Set<String> asked = ConcurrentHashMap.newKeySet();
  private volatile @Nullable Decoded whenFull;

  ScoutDecoder(Route.Scouting scouting, List<FieldMatch> matches) {
    this.scouting = scouting;
    this.reader = scouting.field().newReader();
    matches.forEach(match -> this.matches.put(match, match.field().newReader()));
    scouting.known().forEach(text -> verdicts.put(text, PASSED));
  }

  @Override
  public Decoded decode(KafkaRecord record) {
    try {
      return record.value() == null || !isMatched(record) ? PASSED : judge(reader.textIn(record));
    } catch (BadValueException e) {
      return new Decoded.Dead(e.reason());
    } catch (UnavailableException e) {
      return new Decoded.Wait(String.valueOf(e.getMessage()));
    }
  }

  RecordField field() {
    return scouting.field();
  }

  boolean hasTable(@Nullable String text) {
    return text != null && PASSED.equals(verdicts.get(text));
  }

  Set<String> asked() {
    asked.removeIf(text -> whenFull != null || verdicts.containsKey(text));
    return Set.copyOf(asked);
  }

  void accept(String text, Admission admission) {
    if (admission instanceof Admission.Full full) {
      whenFull = new Decoded.Dead(full.reason());
    } else {
      verdicts.put(
          text,
          admission instanceof Admission.Refused refused
              ? new Decoded.Dead(refused.reason())
              : PASSED);
    }
  }

  private boolean isMatched(KafkaRecord record) throws BadValueException, UnavailableException {
    for (var match : matches.entrySet()) {
      if (!match.getKey().text().equals(match.getValue().textIn(record))) {
        return false;
      }
    }
    return true;
  }

  private Decoded judge(@Nullable String text) {
    // A text is admitted before the last room is taken, so this order cannot refuse it.
    Decoded full = whenFull;
    Decoded verdict = text == null ? null : verdicts.get(text);
    if (verdict != null) {
      return verdict;
    }
    Optional<String> objection = scouting.check().objectionTo(text);
    if (objection.isPresent()) {
      return new Decoded.Dead(objection.get());
    }
    if (full != null) {
      return full;
    }
    if (asked.size() < MAX_ASKED_AT_ONCE) {
      asked.add(Objects.requireNonNull(text));
    }
    return new Decoded.Wait("A new table is being created.");
  }
}
