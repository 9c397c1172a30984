package io.tidewater.operators.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType.Field;
import io.tidewater.operators.decode.ColumnType.MapOf;
import io.tidewater.operators.decode.ColumnType.Struct;
import io.tidewater.operators.decode.RowShape.DeleteWhen;
import io.tidewater.operators.decode.RowShape.UnknownFields;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads an object for the structs and maps that want it and the paths that lead through it. A field
 * is unknown only if none of them takes it.
 */
final class ObjectReader {

  private record StructSlots(int slot, int firstField, int fields) {}

  private static final class KnownField {
    final ValueReader reader;

    /** The number of the last object that had this field, which shows a repeat without a set. */
    long seenIn;

    KnownField(ValueReader reader) {
      this.reader = reader;
    }
  }

  private final Reading reading;
  private final Map<String, KnownField> known = new HashMap<>();
  private final StructSlots[] structs;
  private final MapBuilder[] maps;

  /** Reads the fields that only maps want. */
  private final @Nullable ValueReader mapValue;

  private long objects;

  ObjectReader(List<Target> targets, @Nullable DeleteWhen deleteWhen, Reading reading) {
    List<Target> inFields = new ArrayList<>();
    List<StructSlots> structSlots = new ArrayList<>();
    List<MapBuilder> mapBuilders = new ArrayList<>();
    for (Target target : targets) {
      if (!target.path().isEmpty()) {
        inFields.add(target);
      } else if (target.type() instanceof Struct struct) {
        int slot = reading.slots.reserve(struct.fields().size());
        structSlots.add(new StructSlots(target.slot(), slot, struct.fields().size()));
        for (Field field : struct.fields()) {
          inFields.add(new Target(List.of(field.name()), field.type(), slot++));
        }
      } else {
        mapBuilders.add(new MapBuilder((MapOf) target.type(), target.slot(), reading.slots));
      }
    }
    this.reading = reading;
    this.structs = structSlots.toArray(StructSlots[]::new);
    this.maps = mapBuilders.toArray(MapBuilder[]::new);
    List<Target> mapValues = Arrays.stream(maps).map(MapBuilder::value).toList();
    this.mapValue = maps.length == 0 ? null : new ValueReader(mapValues, null, reading);
    addKnownFields(inFields, mapValues, deleteWhen);
  }

  private void addKnownFields(
      List<Target> inFields, List<Target> mapValues, @Nullable DeleteWhen deleteWhen) {
    Map<String, List<Target>> byName = new HashMap<>();
    for (Target target : inFields) {
      byName
          .computeIfAbsent(target.path().get(0), name -> new ArrayList<>(mapValues))
          .add(target.descend());
    }
    if (deleteWhen != null) {
      List<String> path = deleteWhen.field();
      DeleteWhen below = new DeleteWhen(path.subList(1, path.size()), deleteWhen.value());
      List<Target> targets = byName.getOrDefault(path.get(0), mapValues);
      known.put(path.get(0), new KnownField(new ValueReader(targets, below, reading)));
    }
    byName.forEach(
        (name, targets) ->
            known.computeIfAbsent(
                name, unused -> new KnownField(new ValueReader(targets, null, reading))));
  }

  /** Reads from the opening brace to the closing one. */
  void read(JsonParser parser) throws IOException, BadValueException {
    long object = ++objects;
    Set<String> kept = null;
    for (MapBuilder map : maps) {
      map.start();
    }
    while (parser.nextToken() == JsonToken.FIELD_NAME) {
      String name = parser.currentName();
      parser.nextToken();
      KnownField field = known.get(name);
      if (field != null) {
        if (field.seenIn == object) {
          throw Faults.repeatedField();
        }
        field.seenIn = object;
        field.reader.read(parser);
      } else if (mapValue != null) {
        mapValue.read(parser);
      } else {
        if (reading.unknownFields == UnknownFields.KEEP) {
          kept = kept == null ? new HashSet<>() : kept;
          if (!kept.add(name)) {
            throw Faults.repeatedField();
          }
        }
        reading.unknown(parser);
      }
      for (MapBuilder map : maps) {
        map.add(name);
      }
    }
    finish(parser);
  }

  private void finish(JsonParser parser) {
    reading.extra.leave(parser);
    for (StructSlots struct : structs) {
      reading.slots.put(
          struct.slot(),
          reading.slots.takeRow(struct.firstField(), struct.fields(), struct.fields()));
    }
    for (MapBuilder map : maps) {
      map.finish();
    }
  }
}
