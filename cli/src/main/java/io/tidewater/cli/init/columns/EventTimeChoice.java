package io.tidewater.cli.init.columns;

import io.tidewater.cli.init.fields.FieldNameWords;
import io.tidewater.cli.init.fields.TypeGuess;
import io.tidewater.cli.init.text.YamlWriter;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.operators.format.internal.text.TextParser;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.flink.table.data.TimestampData;
import org.jspecify.annotations.Nullable;

/** Chooses the event time, and writes the {@code event-time} block. */
public final class EventTimeChoice {
  private static final Duration MAX_FUTURE = Duration.ofHours(1);

  private final @Nullable DraftColumn column;
  private final @Nullable SampleDisorder disorder;
  private final List<String> passedOver = new ArrayList<>();

  private record Candidate(List<String> path, TypeGuess guess, SampleDisorder disorder) {
    int rank() {
      FieldNameWords name = FieldNameWords.of(path.get(path.size() - 1));
      if (name.has("event", "occurred", "updated", "modified", "changed")) {
        return 0;
      }
      if (name.is("ts", "time", "timestamp", "at", "t", "datetime", "ts_ms")) {
        return 1;
      }
      return name.isDeliveryTime() || name.has("scheduled") ? 3 : 2;
    }
  }

  public EventTimeChoice(DraftColumns columns, int records, Instant now) {
    this(columns, records, now, field -> true);
  }

  /** Chooses among the top-level fields that pass the test, and those inside them. */
  public EventTimeChoice(
      DraftColumns columns, int records, Instant now, Predicate<List<String>> fields) {
    List<Candidate> found = new ArrayList<>();
    for (DraftColumn each : columns.all()) {
      if (fields.test(each.from())) {
        collect(each.from(), each.guess(), records, now, found);
      }
    }
    Candidate best =
        found.stream()
            .min(
                Comparator.comparingInt(Candidate::rank)
                    .thenComparing(candidate -> candidate.path().size())
                    .thenComparing(candidate -> candidate.disorder().worstMillis()))
            .orElse(null);
    column = best == null ? null : columns.lift(best.path(), best.guess());
    disorder = best == null ? null : best.disorder();
  }

  public String name() {
    return column == null ? SystemColumns.TIMESTAMP.name() : column.name();
  }

  public void write(YamlWriter yaml) {
    yaml.line(0, "event-time:");
    if (column == null || disorder == null) {
      yaml.comment(1, "No field can be the event time, so it is when Kafka got the record.");
      passedOver.stream().limit(5).forEach(why -> yaml.comment(1, why));
      yaml.line(1, "column: " + name());
    } else {
      yaml.line(1, "column: " + YamlWriter.value(name()), "every record has it");
      yaml.comment(1, disorder.explanation());
      yaml.line(1, "out-of-orderness: " + disorder.bound());
    }
  }

  private void collect(
      List<String> path, TypeGuess guess, int records, Instant now, List<Candidate> found) {
    if (guess.type() instanceof ColumnType.Struct) {
      guess
          .parts()
          .forEach(
              (name, part) ->
                  collect(
                      Stream.concat(path.stream(), Stream.of(name)).toList(),
                      part,
                      records,
                      now,
                      found));
    } else if (guess.isTimestamp()) {
      String shown = YamlWriter.shown(String.join(".", path));
      long[] millis = millis(guess);
      if (millis.length < records) {
        passedOver.add(
            "%s is missing from %s of the records, which would be dead letters."
                .formatted(shown, records - millis.length));
      } else if (Arrays.stream(millis).max().orElse(0) > now.plus(MAX_FUTURE).toEpochMilli()) {
        passedOver.add(shown + " has times more than max-future ahead of the clock.");
      } else if (Arrays.stream(millis).anyMatch(time -> time == 0)) {
        passedOver.add(shown + " is zero in some records, which stands for no time.");
      } else if (FieldNameWords.of(shown).has("birth", "born", "dob", "expires", "expiry", "due")) {
        passedOver.add(shown + " does not sound like the time of the event.");
      } else {
        found.add(new Candidate(path, guess, SampleDisorder.of(millis)));
      }
    }
  }

  private static long[] millis(TypeGuess guess) {
    TextParser parser = guess.parser();
    List<String> texts = guess.texts();
    var millis = new long[texts.size()];
    try {
      for (int i = 0; i < millis.length; i++) {
        millis[i] = ((TimestampData) parser.parse(texts.get(i))).getMillisecond();
      }
    } catch (BadValueException e) {
      throw new IllegalStateException("The type was chosen because it reads every value", e);
    }
    return millis;
  }
}
