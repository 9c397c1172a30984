package io.tidewater.cli.init.columns;

import io.tidewater.cli.init.fields.FieldSpellings;
import io.tidewater.cli.init.fields.SampleNode.Fields;
import io.tidewater.cli.init.fields.TypeGuess;
import io.tidewater.cli.init.fields.TypeGuesser;
import io.tidewater.cli.init.text.YamlWriter;
import io.tidewater.operators.decode.ColumnOptions;
import io.tidewater.operators.decode.ColumnType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import org.apache.iceberg.MetadataColumns;
import org.jspecify.annotations.Nullable;

/** The {@code columns} block: gives each field a name that a column may have, and writes it. */
public final class DraftColumns {
  private static final Pattern RESERVED =
      Pattern.compile(
          "_(kafka_(topic|partition|offset|epoch|timestamp)|source_(op|position|timestamp)|extra"
              + "|deleted_at|change_type|change_ordinal|commit_snapshot_id)");

  private final List<DraftColumn> columns = new ArrayList<>();
  private final Set<String> taken = new HashSet<>();
  private final boolean incomplete;

  /** The function may correct the guess for each top-level field. */
  public DraftColumns(List<Fields> records, BiFunction<String, TypeGuess, TypeGuess> correction) {
    var guesser = new TypeGuesser();
    Map<String, TypeGuess> fields = guesser.ofRecords(records);
    incomplete = guesser.isFull();
    // First the fields that can keep their names, so that no made-up name takes one of theirs.
    Set<String> keeping = new HashSet<>();
    for (String field : fields.keySet()) {
      if (isAllowed(field) && taken.add(FieldSpellings.fold(field))) {
        keeping.add(field);
      }
    }
    fields.forEach(
        (field, guess) ->
            columns.add(
                new DraftColumn(
                    keeping.contains(field) ? field : newName(field),
                    List.of(field),
                    correction.apply(field, guess))));
  }

  /** The columns that have a type. */
  public List<DraftColumn> all() {
    return columns.stream().filter(column -> column.guess().type() != null).toList();
  }

  public Optional<DraftColumn> find(String field) {
    return all().stream().filter(column -> column.from().equals(List.of(field))).findFirst();
  }

  /** The column of a top-level field that has one. */
  public DraftColumn of(String field) {
    return find(field).orElseThrow();
  }

  public boolean has(String name) {
    return taken.contains(FieldSpellings.fold(name));
  }

  /** The column for a field at any depth, which is added if the field is nested. */
  DraftColumn lift(List<String> path, TypeGuess guess) {
    for (DraftColumn column : columns) {
      if (column.from().equals(path)) {
        return column;
      }
    }
    var lifted = new DraftColumn(newName(String.join("_", path)), path, guess);
    columns.add(lifted);
    return lifted;
  }

  public void write(YamlWriter yaml) {
    yaml.comment(0, "A field that has no column is kept as JSON in the column _extra.");
    yaml.line(0, "columns:");
    for (DraftColumn column : columns) {
      String field = column.from().get(0);
      TypeGuess guess = column.guess();
      List<String> from = column.from();
      boolean isNamed = from.equals(List.of(column.name()));
      if (guess.type() == null || (isNamed && guess.spelling().equals(ColumnOptions.NONE))) {
        writeField(yaml, 1, field, guess);
      } else if (guess.isScalar() && !guess.spelling().equals(ColumnOptions.NONE)) {
        yaml.line(
            1,
            YamlWriter.key(column.name())
                + ": "
                + withOptions(guess, isNamed ? "" : ", from: " + YamlWriter.list(from)),
            guess.note());
      } else {
        yaml.line(
            1,
            YamlWriter.key(column.name()) + ":",
            column.from().size() > 1
                ? "lifted, since options name only top-level columns"
                : column.name().equals(field)
                    ? ""
                    : "renamed, since the field's own name is taken or would not suit a column");
        yaml.line(2, "from: " + YamlWriter.list(from));
        writeBody(yaml, 2, column.guess());
      }
    }
    if (incomplete) {
      yaml.comment(1, "The sample has more fields than these.");
    }
  }

  private static String withOptions(TypeGuess guess, String more) {
    ColumnOptions spelling = guess.spelling();
    return "{type: "
        + YamlWriter.value(Objects.requireNonNull(oneLine(guess)))
        + (spelling.format() == null ? "" : ", format: " + spelling.format())
        + (spelling.unit() == null
            ? ""
            : ", unit: " + spelling.unit().name().toLowerCase(Locale.ROOT))
        + more
        + "}";
  }

  private static void writeField(YamlWriter yaml, int depth, String name, TypeGuess guess) {
    if (guess.type() == null) {
      yaml.comment(depth, YamlWriter.shown(name) + " stays in _extra: " + guess.note() + ".");
    } else {
      writeEntry(yaml, depth, YamlWriter.key(name), guess);
    }
  }

  private static void writeEntry(YamlWriter yaml, int depth, String key, TypeGuess guess) {
    String text = oneLine(guess);
    if (text == null) {
      yaml.line(depth, key + ":");
      writeBody(yaml, depth + 1, guess);
    } else {
      yaml.line(depth, key + ": " + text, noteOf(guess));
    }
  }

  private static void writeBody(YamlWriter yaml, int depth, TypeGuess guess) {
    if (oneLine(guess) != null) {
      writeEntry(yaml, depth, "type", guess);
    } else if (guess.type() instanceof ColumnType.ListOf) {
      writeEntry(yaml, depth, "list", guess.inside());
    } else if (guess.type() instanceof ColumnType.MapOf) {
      yaml.line(depth, "map:", guess.note());
      yaml.line(depth + 1, "key: string");
      writeEntry(yaml, depth + 1, "value", guess.inside());
    } else {
      yaml.line(depth, "struct:");
      guess.parts().forEach((name, part) -> writeField(yaml, depth + 1, name, part));
    }
  }

  /** The type as text; null if it has a struct in it. */
  private static @Nullable String oneLine(TypeGuess guess) {
    if (guess.type() instanceof ColumnType.Simple simple) {
      return simple.name().toLowerCase(Locale.ROOT);
    }
    if (guess.type() instanceof ColumnType.Decimal decimal) {
      return "decimal(" + decimal.precision() + "," + decimal.scale() + ")";
    }
    String inside = guess.type() instanceof ColumnType.Struct ? null : oneLine(guess.inside());
    String head = guess.type() instanceof ColumnType.ListOf ? "list<" : "map<string,";
    return inside == null ? null : head + inside + ">";
  }

  private static String noteOf(TypeGuess guess) {
    return guess.note().isEmpty() && !guess.parts().isEmpty()
        ? noteOf(guess.inside())
        : guess.note();
  }

  private String newName(String wanted) {
    String base = wanted.replaceAll("[^\\p{L}\\d]+", "_").replaceAll("^_|_$", "");
    String stem = base.isEmpty() || base.length() > 100 ? "field" : base;
    String name = stem;
    for (int number = 2; !taken.add(FieldSpellings.fold(name)); number++) {
      name = stem + "_" + number;
    }
    return name;
  }

  // A dot is allowed, but can make the name that of a nested field.
  private static boolean isAllowed(String name) {
    String folded = FieldSpellings.fold(name);
    return !name.isBlank()
        && !name.contains(".")
        && !RESERVED.matcher(folded).matches()
        && !MetadataColumns.isMetadataColumn(folded);
  }
}
