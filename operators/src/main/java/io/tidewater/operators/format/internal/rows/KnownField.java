package io.tidewater.operators.format.internal.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.operators.decode.RowShape.DeleteWhen;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A field of an object that the pipeline names. */
final class KnownField {
  final String name;

  /** Null if UTF-8 cannot hold the name. */
  final byte @Nullable [] spelling;

  final ValueReader reader;
  final HiddenFields hidden;

  /** The number of the last object that had this field, which shows a repeat without a set. */
  long seenIn;

  /** The field that came next the last time, and most likely will again. */
  @Nullable KnownField follower;

  private KnownField(
      String name,
      List<ColumnTarget> targets,
      @Nullable DeleteWhen deleteWhen,
      HiddenFields hidden,
      RowInProgress reading) {
    this.name = name;
    this.spelling = UTF_8.newEncoder().canEncode(name) ? name.getBytes(UTF_8) : null;
    this.hidden = hidden;
    this.reader = new ValueReader(targets, deleteWhen, hidden, reading);
  }

  /**
   * The known fields of an object.
   *
   * @param mapValues what maps want of every field
   */
  static Map<String, KnownField> byName(
      List<ColumnTarget> inFields,
      List<ColumnTarget> mapValues,
      @Nullable DeleteWhen deleteWhen,
      HiddenFields hidden,
      RowInProgress reading) {
    Map<String, List<ColumnTarget>> targets = new HashMap<>();
    for (ColumnTarget target : inFields) {
      targets
          .computeIfAbsent(target.path().get(0), name -> new ArrayList<>(mapValues))
          .add(target.descend());
    }
    if (deleteWhen != null) {
      targets.putIfAbsent(deleteWhen.field().get(0), mapValues);
    }
    for (List<String> path : hidden.paths()) {
      // Without a map, a field that merely holds a hidden one is as unknown as any other.
      if (path.size() == 1 || !mapValues.isEmpty()) {
        targets.putIfAbsent(path.get(0), mapValues);
      }
    }
    Map<String, KnownField> fields = new HashMap<>();
    targets.forEach(
        (name, wanted) ->
            fields.put(
                name,
                new KnownField(
                    name, wanted, below(deleteWhen, name), hidden.belowDeclared(name), reading)));
    return fields;
  }

  private static @Nullable DeleteWhen below(@Nullable DeleteWhen when, String name) {
    return when == null || !when.field().get(0).equals(name)
        ? null
        : new DeleteWhen(when.field().subList(1, when.field().size()), when.value());
  }
}
