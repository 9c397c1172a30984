package io.tidewater.operators.internal.deadletters;

import io.tidewater.operators.decode.RecordFormat;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/**
 * Rewrites a dead letter's reason so that it has nothing of the record: no value, position, map key
 * or undeclared field name. The result is safe to log, and is the same for all records with the
 * same fault.
 *
 * <p>A reason is free text, which may come from a user's own format or from an older release. This
 * therefore keeps only what it knows to be safe: declared names and {@link ReasonWords}.
 */
public final class ReasonSummary {
  /** Ends the reason of a record in the wrong format, followed by the right one's name. */
  public static final String FORMAT_ADVICE = "; the value looks like source.format ";

  private static final Pattern ADVICE =
      Pattern.compile(
          Pattern.quote(FORMAT_ADVICE)
              + "((debezium|connect|canal|maxwell|ogg|dms)-)?(json-schema|json|avro|protobuf)$");

  private static final String OMITTED = "...";
  private static final String SEPARATOR = ": ";
  private static final int MAX_REASON_LENGTH = 2_000;
  private static final int MAX_SUMMARY_LENGTH = 400;

  /** Quotes inside a quoted value are not escaped, so the value may run up to the last one. */
  private static final Pattern QUOTED = Pattern.compile("\"(.*\"|.*)", Pattern.DOTALL);

  /** The path of a syntax error only says where the text broke off. */
  private static final Pattern SYNTAX_ERROR = Pattern.compile("(?:^|: )(invalid (?:JSON|UTF-8))");

  private static final Pattern EXAMPLE_OR_FOUND =
      Pattern.compile(" like .*?(?=, found |: |$)|, found (?!an object|an array)[^:]*");
  private static final Pattern INDEXES = Pattern.compile("(\\[\\d+])*");
  private static final Pattern WORD = Pattern.compile("([(\\[]?)(.*?)([)\\]]?[,;:]?)");
  private static final Pattern REPEATED_OMISSIONS = Pattern.compile("\\.{3}([,;]? \\.{3})+");

  /** Longest first, since a name may contain a dot. */
  private final List<String> names;

  private ReasonSummary(List<String> names) {
    this.names =
        names.stream()
            .filter(name -> !name.isEmpty())
            .distinct()
            .sorted(Comparator.comparingInt(String::length).reversed())
            .toList();
  }

  /** Shows the names that the format declares. */
  public static ReasonSummary of(RecordFormat format) {
    return of(format.rowType(), format.sourceFields());
  }

  /** Shows the names of these columns and their nested fields, and the other names given. */
  public static ReasonSummary of(RowType columns, Collection<String> otherNames) {
    List<String> names = new ArrayList<>();
    addNames(columns, names);
    names.addAll(otherNames);
    return new ReasonSummary(names);
  }

  /** Shows these names. */
  public static ReasonSummary ofNames(List<String> names) {
    return new ReasonSummary(names);
  }

  /** Shows no name that is not also a word of Tidewater's. */
  public static ReasonSummary withoutNames() {
    return new ReasonSummary(List.of());
  }

  /** One line, such as {@code items[].price: expected a long: it is not a number}. */
  public String summarize(String reason) {
    Matcher advice = ADVICE.matcher(reason);
    return advice.find()
        ? ofFault(reason.substring(0, advice.start())) + advice.group()
        : ofFault(reason);
  }

  private String ofFault(String reason) {
    String text = QUOTED.matcher(cut(reason, MAX_REASON_LENGTH)).replaceFirst(OMITTED);
    Matcher syntaxError = SYNTAX_ERROR.matcher(text);
    if (syntaxError.find()) {
      return syntaxError.group(1);
    }
    String[] parts = EXAMPLE_OR_FOUND.matcher(text).replaceAll("").split(SEPARATOR, -1);
    List<String> safe = new ArrayList<>();
    for (int i = 0; i < parts.length; i++) {
      String part = parts[i];
      boolean isLast = i == parts.length - 1;
      safe.add((isLast ? Optional.<String>empty() : path(part)).orElseGet(() -> words(part)));
    }
    return cut(String.join(SEPARATOR, safe), MAX_SUMMARY_LENGTH);
  }

  /** A path that begins with a declared name, up to its first name that is not declared. */
  private Optional<String> path(String part) {
    StringBuilder path = new StringBuilder();
    int at = 0;
    while (true) {
      Optional<String> name = nameAt(part, at);
      if (name.isEmpty()) {
        return at == 0 ? Optional.empty() : Optional.of(path + "*");
      }
      Matcher indexes = INDEXES.matcher(part).region(at + name.get().length(), part.length());
      at = indexes.lookingAt() ? indexes.end() : indexes.regionStart();
      path.append(name.get()).append(indexes.group().replaceAll("\\d", ""));
      if (!part.startsWith(".", at)) {
        return Optional.of(path.toString());
      }
      path.append('.');
      at++;
    }
  }

  private Optional<String> nameAt(String part, int at) {
    return names.stream()
        .filter(name -> part.regionMatches(true, at, name, 0, name.length()))
        .filter(
            name -> {
              int end = at + name.length();
              return end == part.length()
                  || part.startsWith(".", end)
                  || part.startsWith("[", end)
                  || part.startsWith(" (from ", end);
            })
        .findFirst();
  }

  private String words(String part) {
    List<String> words = new ArrayList<>();
    for (String token : part.strip().split("\\s+", -1)) {
      Matcher word = WORD.matcher(token);
      if (!word.matches()) {
        words.add(OMITTED);
      } else if (ReasonWords.contains(word.group(2)) || names.contains(word.group(2))) {
        words.add(token);
      } else if (token.startsWith("decimal(")) {
        words.add("decimal");
      } else {
        words.add(OMITTED + word.group(3).replaceAll("[)\\]]", ""));
      }
    }
    String text = REPEATED_OMISSIONS.matcher(String.join(" ", words)).replaceAll(OMITTED);
    // With private fields, the same reasons say "it" in place of the value.
    return text.startsWith(OMITTED + " is ") ? "it" + text.substring(OMITTED.length()) : text;
  }

  private static void addNames(LogicalType type, List<String> names) {
    if (type instanceof RowType row) {
      names.addAll(row.getFieldNames());
    }
    type.getChildren().forEach(child -> addNames(child, names));
  }

  private static String cut(String text, int length) {
    return text.length() <= length ? text : text.substring(0, length) + OMITTED;
  }
}
