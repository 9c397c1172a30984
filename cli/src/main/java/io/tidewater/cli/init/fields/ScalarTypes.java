package io.tidewater.cli.init.fields;

import io.tidewater.cli.init.fields.SampleNode.Scalar;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.format.internal.text.TextParser;
import java.util.List;
import java.util.regex.Pattern;

/** Chooses the type of a field that is not nested, by asking the decoder's own parsers. */
final class ScalarTypes {
  private static final List<Simple> TIMES =
      List.of(
          Simple.DATE,
          Simple.TIMESTAMPTZ,
          Simple.TIMESTAMPTZ_NS,
          Simple.TIMESTAMP,
          Simple.TIMESTAMP_NS);
  private static final Pattern DATE_LIKE =
      Pattern.compile(
          "\\s*(\\d{4}[-/]\\d\\d?[-/]\\d\\d?|\\d\\d?[-/.]\\d\\d?[-/.]\\d{4}"
              + "|\\d\\d?[ -]\\p{L}{3,9}[ -]\\d{4}|\\p{L}{3,9} \\d\\d?, \\d{4})($|[Tt ,])");

  private ScalarTypes() {}

  static TypeGuess guess(FieldNameWords name, List<SampleNode> values) {
    List<String> texts = values.stream().map(value -> ((Scalar) value).text()).toList();
    long quoted = values.stream().filter(value -> ((Scalar) value).quoted()).count();

    if (texts.stream().allMatch(NumberTypes.NUMBER.asMatchPredicate())) {
      return ofNumbers(name, values, texts, quoted == values.size());
    }
    if (allFit(Simple.BOOLEAN, texts)
        && texts.stream().noneMatch(NumberTypes.NUMBER.asMatchPredicate())) {
      return TypeGuess.of(Simple.BOOLEAN, "", values);
    }
    if (texts.stream().anyMatch(text -> DATE_LIKE.matcher(text).lookingAt())) {
      return ofDates(values, texts);
    }
    return TypeGuess.of(
        Simple.STRING, quoted < values.size() ? "mixed types, kept as text" : "", values);
  }

  static boolean allFit(ColumnType type, List<String> texts) {
    return allFit(TextParser.of(type), texts);
  }

  static boolean allFit(TextParser parser, List<String> texts) {
    try {
      for (String text : texts) {
        parser.parse(text);
      }
      return true;
    } catch (BadValueException e) {
      return false;
    }
  }

  private static TypeGuess ofNumbers(
      FieldNameWords name, List<SampleNode> values, List<String> texts, boolean quoted) {
    if (name.isTime()) {
      for (Simple type : List.of(Simple.TIMESTAMPTZ, Simple.TIMESTAMPTZ_NS)) {
        if (allFit(type, texts)) {
          return TypeGuess.of(type, "epoch numbers", values);
        }
      }
    }
    TypeGuess number = NumberTypes.guess(name, values, texts);
    if (quoted) {
      // A postcode, or the version 1.10, is spelt like a number but is none.
      boolean counts = name.isRevision() || name.has("count", "quantity", "qty");
      boolean isNumber =
          name.isMoney()
              || (number.type() == Simple.LONG
                  ? counts
                  : !counts
                      && !name.isId()
                      && !name.has("version", "code")
                      && texts.stream().anyMatch(text -> text.contains(".")));
      return isNumber
          ? number
          : TypeGuess.of(
              Simple.STRING, "numbers in quotes; a type of number reads them too", values);
    }
    return name.isTime() && number.type() == Simple.LONG
        ? TypeGuess.of(Simple.LONG, "if this is a date or time, give its type and unit:", values)
        : number;
  }

  private static TypeGuess ofDates(List<SampleNode> values, List<String> texts) {
    // A date reads midnight too, but would refuse the first record from another time of day.
    boolean hasTimeOfDay = texts.stream().anyMatch(text -> text.contains(":"));
    for (Simple type : TIMES) {
      if (!(hasTimeOfDay && type == Simple.DATE) && allFit(type, texts)) {
        boolean local = type == Simple.TIMESTAMP || type == Simple.TIMESTAMP_NS;
        return TypeGuess.of(
            type, local ? "no offset; for instants, use timestamptz with zone:" : "", values);
      }
    }
    return TypeGuess.of(
        Simple.STRING,
        "if these are dates or times, give their type with format: or zone:",
        values);
  }
}
