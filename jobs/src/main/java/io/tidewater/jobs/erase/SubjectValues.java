package io.tidewater.jobs.erase;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.jobs.pipeline.InputException;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.sidetopics.ByteSearch;
import io.tidewater.jobs.table.columns.ScalarColumn;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.format.internal.rules.Tokens;
import io.tidewater.operators.format.internal.text.TextParser;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.table.data.StringData;

/** The values to erase, as text. Nothing that this class says or throws holds one. */
final class SubjectValues {
  private static final int MAX_CAUSES = 20;

  private final List<String> texts;

  SubjectValues(List<String> texts) {
    if (texts.isEmpty()) {
      throw new InputException("There is no value to erase. Give --value or --values-file.");
    }
    if (texts.size() > Erase.MAX_SUBJECTS) {
      throw new InputException(
          "One erasure takes at most %d values. Split them over several."
              .formatted(Erase.MAX_SUBJECTS));
    }
    if (texts.contains("")) {
      throw new InputException("Value %d is empty.".formatted(texts.indexOf("") + 1));
    }
    this.texts = List.copyOf(texts);
  }

  int count() {
    return texts.size();
  }

  /**
   * What rows hold for them. The first {@link #count} are in the order given.
   *
   * @param keepsMisfits whether {@code _extra} may hold a value that the column's type cannot
   */
  List<Object> storedIn(ScalarColumn column, Pipeline pipeline, boolean keepsMisfits) {
    List<String> stored = new ArrayList<>();
    if (pipeline.target().rows().columns().stream()
        .anyMatch(each -> each.name().equals(column.name()) && each.options().tokenized())) {
      Tokens tokens = new Tokens(pipeline.secret());
      texts.forEach(text -> stored.add(tokens.of(text)));
    }
    // Even beside tokens: rows from before the column was tokenised hold the clear value.
    stored.addAll(texts);
    TextParser parser = TextParser.of(column.type());
    List<Object> values = new ArrayList<>();
    for (String text : stored) {
      try {
        values.add(parser.parse(text));
      } catch (BadValueException e) {
        if (keepsMisfits) {
          values.add(text);
          continue;
        }
        throw new InputException(
            "Value %d does not fit column %s: expected %s."
                .formatted(values.size() % texts.size() + 1, column.name(), parser.expected()));
      }
    }
    return values;
  }

  /** The failure, or if a library has quoted a value in it, a copy without those messages. */
  RuntimeException keptOutOf(RuntimeException failure) {
    return quotes(failure, 0) ? copy(failure, 0) : failure;
  }

  private boolean quotes(Throwable failure, int depth) {
    return depth > MAX_CAUSES
        || isIn(failure.toString())
        || Stream.concat(Stream.ofNullable(failure.getCause()), Stream.of(failure.getSuppressed()))
            .anyMatch(other -> quotes(other, depth + 1));
  }

  private RuntimeException copy(Throwable failure, int depth) {
    Throwable cause = failure.getCause();
    var copy =
        new IllegalStateException(
            isIn(failure.toString())
                ? failure.getClass().getName() + ", whose message may quote a value"
                : failure.toString(),
            cause == null || depth == MAX_CAUSES ? null : copy(cause, depth + 1));
    copy.setStackTrace(failure.getStackTrace());
    return copy;
  }

  // Other engines name folders after partition values, URL-encoded.
  private boolean isIn(String message) {
    return texts.stream()
        .anyMatch(
            text -> message.contains(text) || message.contains(URLEncoder.encode(text, UTF_8)));
  }

  /** As they were given. */
  Set<String> asSet() {
    return Set.copyOf(texts);
  }

  /** Those that a search of bytes must be told in clear. */
  List<String> unusual() {
    return texts.stream().filter(text -> !ByteSearch.canFind(text)).toList();
  }

  /** As a column of this type would hold them. One that does not fit stays a string. */
  List<Object> as(ColumnType type) {
    TextParser parser = TextParser.of(type);
    List<Object> values = new ArrayList<>();
    for (String text : texts) {
      try {
        values.add(parser.parse(text));
      } catch (BadValueException e) {
        values.add(text);
      }
    }
    return values;
  }

  /** As a tokenised column would hold them. */
  List<Object> asTokens(String secret) {
    Tokens tokens = new Tokens(secret);
    return texts.stream().<Object>map(text -> StringData.fromString(tokens.of(text))).toList();
  }
}
