package io.tidewater.operators.format.internal.rows;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType.MapOf;
import io.tidewater.operators.format.internal.text.TextParser;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.apache.flink.table.data.GenericMapData;
import org.jspecify.annotations.Nullable;

/** Collects the fields of an object as the entries of a map. */
final class MapBuilder {
  private final ValueSlots slots;
  private final int mapSlot;
  private final TextParser keyType;
  private final ColumnTarget value;

  private Map<Object, @Nullable Object> entries = Map.of();

  /** Arrays are equal only to themselves, so the map cannot tell when one is repeated. */
  private Set<ByteBuffer> binaryKeys = Set.of();

  MapBuilder(ColumnTarget map, ValueSlots slots) {
    MapOf type = (MapOf) map.type();
    this.slots = slots;
    this.mapSlot = map.slot();
    this.keyType = TextParser.of(type.key());
    this.value = map.member(type.value(), slots.reserve(1));
  }

  /** What the map wants of every field. */
  ColumnTarget value() {
    return value;
  }

  void start() {
    entries = new LinkedHashMap<>();
    binaryKeys = new HashSet<>();
  }

  /** Adds the value that has just been read. */
  void add(String name) throws BadValueException {
    Object key;
    try {
      key = keyType.parse(name);
    } catch (BadValueException e) {
      throw e.at("as a map key");
    }
    int size = entries.size();
    entries.put(key, slots.take(value.slot()));
    if (entries.size() == size
        || (key instanceof byte[] bytes && !binaryKeys.add(ByteBuffer.wrap(bytes)))) {
      throw new BadValueException("the map key is given twice");
    }
  }

  void finish() {
    slots.put(mapSlot, new GenericMapData(entries));
  }
}
