package io.tidewater.operators.format.internal.rows;

import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType.Field;
import io.tidewater.operators.decode.ColumnType.MapOf;
import io.tidewater.operators.decode.ColumnType.Struct;
import io.tidewater.operators.decode.RowShape.DeleteWhen;
import io.tidewater.operators.decode.RowShape.UnknownFields;
import io.tidewater.operators.format.internal.values.JsonScanner;
import io.tidewater.operators.format.internal.values.ValueCursor;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads an object for the structs and maps that want it and the paths that lead through it. A field
 * is unknown only if none of them takes it.
 */
final class ObjectReader {

  private record StructSlots(int slot, int firstField, int fields) {}

  private final RowInProgress reading;
  private final HiddenFields hidden;
  private final FieldLookup<KnownField> known;
  private final StructSlots[] structs;
  private final MapBuilder[] maps;

  /** Reads the fields that only maps want. */
  private final @Nullable ValueReader mapValue;

  private long objects;

  /** The number of the last record that had an object here. */
  private long readIn;

  private @Nullable KnownField leader;

  ObjectReader(
      List<ColumnTarget> targets,
      @Nullable DeleteWhen deleteWhen,
      HiddenFields hidden,
      RowInProgress reading) {
    List<ColumnTarget> inFields = new ArrayList<>();
    List<StructSlots> structSlots = new ArrayList<>();
    List<MapBuilder> mapBuilders = new ArrayList<>();
    for (ColumnTarget target : targets) {
      if (!target.path().isEmpty()) {
        inFields.add(target);
      } else if (target.type() instanceof Struct struct && !target.isRead()) {
        for (Field field : struct.fields()) {
          inFields.add(target.field(field, ColumnTarget.UNREAD));
        }
      } else if (target.type() instanceof Struct struct) {
        int slot = reading.slots.reserve(struct.fields().size());
        structSlots.add(new StructSlots(target.slot(), slot, struct.fields().size()));
        for (Field field : struct.fields()) {
          inFields.add(target.field(field, slot++));
        }
      } else if (target.isRead()) {
        mapBuilders.add(new MapBuilder(target, reading.slots));
      }
    }
    this.reading = reading;
    this.structs = structSlots.toArray(StructSlots[]::new);
    this.maps = mapBuilders.toArray(MapBuilder[]::new);
    List<ColumnTarget> mapValues = Arrays.stream(maps).map(MapBuilder::value).toList();
    this.mapValue =
        maps.length == 0 ? null : new ValueReader(mapValues, null, HiddenFields.NOTHING, reading);
    this.hidden = hidden;
    // The names in a map are data, in which case counts, except to hide a value.
    boolean isMap =
        targets.stream().anyMatch(each -> each.path().isEmpty() && each.type() instanceof MapOf);
    this.known =
        new FieldLookup<>(
            KnownField.byName(inFields, mapValues, deleteWhen, hidden, reading),
            field -> !isMap || !field.hidden.isNothing());
  }

  /** The pipeline's spelling of a field's name. */
  String declaredName(String name) {
    KnownField field = known.find(name);
    return field == null ? name : field.name;
  }

  /** Whether the last object had this field, if only as a null. */
  boolean saw(String name) {
    KnownField field = known.find(name);
    return field != null && field.seenIn == objects;
  }

  /** Tells whether the last object had a value at this path, or a null there or on the way. */
  BooleanSupplier presenceOf(List<String> path) {
    KnownField field = Objects.requireNonNull(known.find(path.get(0)));
    ObjectReader below = path.size() == 1 ? null : field.reader.object();
    if (below == null) {
      return () -> field.seenIn == objects;
    }
    BooleanSupplier rest = below.presenceOf(path.subList(1, path.size()));
    return () -> field.seenIn == objects && (below.readIn != reading.record || rest.getAsBoolean());
  }

  /** Reads from the opening brace to the closing one. */
  void read(ValueCursor cursor) throws IOException, BadValueException {
    long object = ++objects;
    readIn = reading.record;
    Set<String> kept = null;
    for (MapBuilder map : maps) {
      map.start();
    }
    while (cursor.next() == JsonToken.FIELD_NAME) {
      String name = cursor.name();
      cursor.next();
      KnownField field = known.find(name);
      if (field != null) {
        readKnown(field, object, name, cursor);
      } else if (mapValue != null) {
        readEntry(mapValue, name, cursor);
      } else {
        HiddenFields inField = hidden.below(name);
        if (reading.unknownFields == UnknownFields.KEEP && !inField.isWhole()) {
          kept = kept == null ? new HashSet<>() : kept;
          if (!kept.add(name)) {
            throw FieldFaults.repeatedField();
          }
        }
        reading.unknown(cursor, inField);
      }
    }
    finish(cursor);
  }

  /** Reads the same from plain text, if it has only known fields. False to give the record up. */
  boolean skim(JsonScanner text) throws BadValueException {
    if (maps.length > 0 || !text.skip('{')) {
      return false;
    }
    long object = ++objects;
    readIn = reading.record;
    KnownField previous = null;
    do {
      KnownField field = text.name() ? named(text, previous) : null;
      if (field == null || field.seenIn == object || !field.reader.skim(text)) {
        return false;
      }
      field.seenIn = object;
      previous = field;
    } while (text.skip(','));
    collectStructs();
    return text.skip('}');
  }

  private @Nullable KnownField named(JsonScanner text, @Nullable KnownField previous) {
    KnownField field = previous == null ? leader : previous.follower;
    if (field != null && field.spelling != null && text.is(field.spelling)) {
      return field;
    }
    field = known.find(text.text());
    if (previous == null) {
      leader = field;
    } else {
      previous.follower = field;
    }
    return field;
  }

  private void readKnown(KnownField field, long object, String name, ValueCursor cursor)
      throws IOException, BadValueException {
    if (field.seenIn == object && field.reader.takesValue()) {
      throw FieldFaults.repeatedField();
    }
    field.seenIn = object;
    field.reader.read(cursor);
    if (!field.hidden.isWhole()) {
      addToMaps(name);
    }
  }

  private void readEntry(ValueReader value, String name, ValueCursor cursor)
      throws IOException, BadValueException {
    if (hidden.below(name).isNothing()) {
      value.read(cursor);
      addToMaps(name);
    } else {
      // It is a third spelling of two known names, and may hold what either hides.
      cursor.skipChildren();
    }
  }

  private void addToMaps(String name) throws BadValueException {
    for (MapBuilder map : maps) {
      map.add(name);
    }
  }

  private void finish(ValueCursor cursor) {
    reading.extra.leave(cursor);
    collectStructs();
    for (MapBuilder map : maps) {
      map.finish();
    }
  }

  private void collectStructs() {
    for (StructSlots struct : structs) {
      reading.slots.put(
          struct.slot(),
          reading.slots.takeRow(struct.firstField(), struct.fields(), struct.fields()));
    }
  }
}
