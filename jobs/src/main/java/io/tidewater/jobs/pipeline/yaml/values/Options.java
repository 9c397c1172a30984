package io.tidewater.jobs.pipeline.yaml.values;

import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds the options in a file, and reports those that are unknown, misplaced or missing. */
public final class Options {

  private final Map<Option, Value> stated = new EnumMap<>(Option.class);
  // Another mistake explains why these are absent.
  private final Set<Option> excused = EnumSet.noneOf(Option.class);
  private final Problems problems;
  private final int firstLine;

  public Options(Value root, Problems problems) {
    this.problems = problems;
    this.firstLine = root.line();
    root.entries("write one option on each line, such as name: orders")
        .ifPresentOrElse(entries -> collect("", entries), problems::throwIfAny);
  }

  /** The value in the file. An option with nothing after its colon counts as absent. */
  public Optional<Value> stated(Option option) {
    return Optional.ofNullable(stated.get(option))
        .filter(value -> value.content() != Value.Nothing.EMPTY);
  }

  /** As {@link #stated}, and an empty text, list or map counts as absent too. */
  public Optional<Value> filled(Option option) {
    return stated(option).filter(value -> !value.isBlank());
  }

  /** The value in the file, or else the default. */
  public Optional<Value> get(Option option) {
    return stated(option).or(() -> option.defaultText().map(text -> implied(option, text)));
  }

  /** A value that the file implies without stating it. */
  public Value implied(Option option, String text) {
    return new Value(option.path(), lineNear(option), new Value.Text(text, text), problems);
  }

  /** The value in the file; it is a mistake if there is none. */
  public Optional<Value> require(Option option) {
    Optional<Value> value = stated(option);
    if (value.isEmpty() && !isExcused(option)) {
      problems.add(
          lineNear(option),
          option.path() + (stated.containsKey(option) ? " has no value" : " is missing"),
          option.example() + (option.block().isEmpty() ? "" : " (under " + option.block() + ")"));
    }
    return value;
  }

  /** As {@link #require}, and an empty text, list or map is a mistake too. */
  public Optional<Value> requireFilled(Option option) {
    Optional<Value> value = require(option);
    value.filter(Value::isBlank).ifPresent(blank -> blank.reject("is empty", option.example()));
    return value.filter(found -> !found.isBlank());
  }

  /** The items of an optional list. */
  public List<Value> items(Option option) {
    return filled(option).map(Value::items).orElse(List.of());
  }

  /** Keeps an option, and those in it, from being reported as missing. */
  public void excuse(Option option) {
    excused.add(option);
  }

  public boolean isExcused(Option option) {
    return excused.stream().anyMatch(option::isWithin);
  }

  /** The constant that the option names, in any case and with hyphens for underscores. */
  public <E extends Enum<E>> Optional<E> choice(Option option, Class<E> type) {
    List<String> words = Stream.of(type.getEnumConstants()).map(Options::word).toList();
    return choice(option, words).map(word -> type.getEnumConstants()[words.indexOf(word)]);
  }

  public static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** One of these words, in any case. */
  public Optional<String> choice(Option option, List<String> supported) {
    Value value = get(option).orElse(null);
    String text = value == null ? null : value.text(Spelling.oneOf(supported)).orElse(null);
    if (value == null || text == null) {
      return Optional.empty();
    }
    String word = text.toLowerCase(Locale.ROOT);
    if (supported.contains(word)) {
      return Optional.of(word);
    }

    value.rejectText("is not a known value", Spelling.suggest(text, supported));
    return Optional.empty();
  }

  private void collect(String block, Map<String, Value> entries) {
    Map<String, Option> known = Option.in(block);
    entries.forEach(
        (key, value) -> {
          Option option = known.get(key);
          if (option != null) {
            accept(option, value);
          } else {
            rejectUnknown(key, value, known, entries.keySet());
          }
        });
  }

  private void accept(Option option, Value value) {
    stated.put(option, value);
    if (!Option.in(option.path()).isEmpty() && !value.isBlank()) {
      value
          .entries(option.example())
          .ifPresentOrElse(entries -> collect(option.path(), entries), () -> excuse(option));
    }
  }

  private void rejectUnknown(
      String key, Value value, Map<String, Option> known, Set<String> siblings) {
    String cause = "unknown option " + Value.quote(value.path());
    // "topic:orders" is one word to YAML.
    int colon = key.indexOf(':');
    if (colon >= 0) {
      String name = key.substring(0, colon);
      problems.add(
          value.line(), "no space follows the colon of " + Value.quote(name), "write name: value");
      Optional.ofNullable(known.get(name)).ifPresent(this::excuse);
      return;
    }
    List<Option> elsewhere =
        Stream.of(Option.values())
            .filter(option -> option.key().equals(key) || option.path().equals(value.path()))
            .toList();
    Option meant = Spelling.closest(key, known.keySet()).map(known::get).orElse(null);
    boolean meantIsThere = meant != null && siblings.contains(meant.key());
    if (meant != null && (!meantIsThere || elsewhere.isEmpty())) {
      problems.add(value.line(), cause, Spelling.didYouMean(meant.key()));
      // Read on as if it were spelt right, to find the mistakes in it too.
      if (!meantIsThere) {
        accept(meant, value);
      }
    } else if (!elsewhere.isEmpty()) {
      elsewhere.forEach(this::excuse);
      problems.add(
          value.line(),
          cause,
          Value.quote(elsewhere.get(0).key())
              + " belongs "
              + elsewhere.stream().map(Options::place).collect(Collectors.joining(" or ")));
    } else {
      problems.add(value.line(), cause, Spelling.oneOf(known.keySet()));
    }
  }

  private static String place(Option option) {
    return option.block().isEmpty() ? "at the top level" : "indented under " + option.block();
  }

  private int lineNear(Option option) {
    // Blocks are declared before their options, so the last match is the innermost.
    int line = firstLine;
    for (Map.Entry<Option, Value> entry : stated.entrySet()) {
      if (option.isWithin(entry.getKey())) {
        line = entry.getValue().line();
      }
    }
    return line;
  }
}
