package io.tidewater.cli.init.fields;

import io.tidewater.cli.init.fields.SampleNode.Fields;
import io.tidewater.cli.init.fields.SampleNode.Items;
import io.tidewater.cli.init.fields.SampleNode.Scalar;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Simple;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** Finds, for each field at any depth, a type that takes all of its values in the sample. */
public final class TypeGuesser {
  // These keep the output within the limits of a pipeline file.
  private static final int MAX_FIELDS = 2_000;
  private static final int MAX_DEPTH = 20;
  private static final int MAX_NAME_LENGTH = 100;

  private static final Pattern DATA_KEY =
      Pattern.compile("\\d.*|.*\\d{3}.*|.+@.+|\\p{XDigit}{8}-\\p{XDigit}{4}-.*");
  private static final int MIN_SPARSE_KEYS = 10;
  private static final int MAX_STRUCT_FIELDS = 200;

  private int fields;

  /** Whether fields were passed over because there are too many. */
  public boolean isFull() {
    return fields > MAX_FIELDS;
  }

  /** The top-level fields, in the order in which they first appear. */
  public Map<String, TypeGuess> ofRecords(List<Fields> records) {
    return fieldsOf(records, 0);
  }

  private TypeGuess guess(String name, List<SampleNode> all, int depth) {
    List<SampleNode> values = all.stream().filter(value -> !value.equals(SampleNode.NULL)).toList();
    if (values.isEmpty()) {
      return TypeGuess.of(Simple.STRING, "no value in the sample, so the type is a guess", values);
    }
    if (values.stream().allMatch(Scalar.class::isInstance)) {
      return ScalarTypes.guess(FieldNameWords.of(name), values);
    }
    if (depth >= MAX_DEPTH) {
      return TypeGuess.leftOut("it is nested too deeply");
    }
    if (values.stream().allMatch(Items.class::isInstance)) {
      List<SampleNode> items =
          values.stream().flatMap(list -> ((Items) list).items().stream()).toList();
      return around(guess(name, items, depth + 1), ColumnType.ListOf::new, "", values);
    }
    return values.stream().allMatch(Fields.class::isInstance)
        ? ofObjects(name, values, depth + 1)
        : TypeGuess.leftOut(
            "only a variant, which needs format 3, takes its mix of objects, lists or plain values");
  }

  private TypeGuess ofObjects(String name, List<SampleNode> values, int depth) {
    List<Fields> objects = values.stream().map(Fields.class::cast).toList();
    List<SampleNode> inside =
        objects.stream().flatMap(each -> each.fields().values().stream()).toList();
    if (hasDataAsKeys(objects, inside)) {
      return around(
          guess(name, inside, depth),
          value -> new ColumnType.MapOf(Simple.STRING, value),
          inside.isEmpty() ? "always empty in the sample" : "its keys look like data",
          values);
    }
    Map<String, TypeGuess> parts = fieldsOf(objects, depth);
    List<ColumnType.Field> typed = new ArrayList<>();
    parts.forEach(
        (field, part) -> {
          if (part.type() != null) {
            typed.add(new ColumnType.Field(field, part.type()));
          }
        });
    return typed.isEmpty()
        ? TypeGuess.leftOut("none of its fields can be a column")
        : new TypeGuess(new ColumnType.Struct(typed), "", values, parts);
  }

  private static TypeGuess around(
      TypeGuess inside, UnaryOperator<ColumnType> wrap, String note, List<SampleNode> values) {
    return inside.type() == null
        ? inside
        : new TypeGuess(wrap.apply(inside.type()), note, values, Map.of(TypeGuess.INSIDE, inside));
  }

  private static boolean hasDataAsKeys(List<Fields> objects, List<SampleNode> inside) {
    Set<String> keys = new HashSet<>();
    objects.forEach(object -> keys.addAll(object.fields().keySet()));
    boolean sparse =
        keys.size() >= MIN_SPARSE_KEYS && inside.size() * 4L < (long) keys.size() * objects.size();
    boolean alike =
        inside.stream()
                .filter(value -> !value.equals(SampleNode.NULL))
                .map(value -> value instanceof Scalar scalar ? scalar.quoted() : value.getClass())
                .distinct()
                .count()
            <= 1;
    return keys.stream()
            .allMatch(key -> key.length() > MAX_NAME_LENGTH || DATA_KEY.matcher(key).matches())
        || (sparse && (alike || keys.size() > MAX_STRUCT_FIELDS));
  }

  private Map<String, TypeGuess> fieldsOf(List<Fields> objects, int depth) {
    Map<String, TypeGuess> guesses = new LinkedHashMap<>();
    List<FieldSpellings> all = FieldSpellings.in(objects);
    for (FieldSpellings field : all) {
      if (++fields > MAX_FIELDS) {
        break;
      }
      String name = field.commonest();
      if (name.length() > MAX_NAME_LENGTH) {
        guesses.put(name, TypeGuess.leftOut("its name is too long"));
      } else if (depth > 0 && (name.isBlank() || isPathOfAnother(name, all))) {
        guesses.put(name, TypeGuess.leftOut("a struct cannot have a field of this name"));
      } else if (!field.clash()) {
        guesses.put(name, guess(name, field.values(), depth));
      } else {
        guesses.putAll(ofClash(field, depth));
      }
    }
    return guesses;
  }

  // All or none, since the decoder would take one without a column for the other.
  private Map<String, TypeGuess> ofClash(FieldSpellings field, int depth) {
    Map<String, TypeGuess> guesses = new LinkedHashMap<>();
    if (depth == 0 && fields + field.bySpelling().size() <= MAX_FIELDS) {
      fields += field.bySpelling().size() - 1;
      field.bySpelling().forEach((name, values) -> guesses.put(name, guess(name, values, depth)));
    }
    return guesses.isEmpty() || guesses.values().stream().anyMatch(guess -> guess.type() == null)
        ? Map.of(field.commonest(), TypeGuess.leftOut("another field differs from it only in case"))
        : guesses;
  }

  // Iceberg knows a nested field by its dotted path.
  private static boolean isPathOfAnother(String name, List<FieldSpellings> siblings) {
    return name.contains(".")
        && siblings.stream()
            .map(sibling -> FieldSpellings.fold(sibling.commonest()) + ".")
            .anyMatch(FieldSpellings.fold(name)::startsWith);
  }
}
