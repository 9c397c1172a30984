package io.tidewater.cli.init;

import io.tidewater.cli.init.fields.SampleNode;
import io.tidewater.cli.init.fields.SampleNode.Fields;
import io.tidewater.cli.init.fields.SourceTypes;
import io.tidewater.cli.init.fields.TypeGuess;
import io.tidewater.operators.format.internal.values.JsonPayload;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** A sample for {@code format: json}, out of Kafka Connect's wrapper if every record has one. */
final class JsonRecords {
  private static final String SCHEMA = "schema";
  private static final String PAYLOAD = "payload";

  private final List<Fields> rows = new ArrayList<>();
  private final Set<Integer> afterTombstones = new HashSet<>();
  private final List<Fields> schemas;
  private final KafkaKeys kafkaKeys = new KafkaKeys();
  private int emptyPayloads;

  @SuppressWarnings("ArrayRecordComponent") // The bytes only pass through.
  private record Keyed(byte @Nullable [] key, @Nullable Fields value) {}

  JsonRecords(Sample sample) {
    List<Keyed> all = new ArrayList<>();
    sample.forEach(
        (key, value) ->
            all.add(new Keyed(key, value == null ? null : sample.read(JsonPayload.of(value)))));
    List<Fields> values = all.stream().map(Keyed::value).filter(Objects::nonNull).toList();
    schemas =
        values.stream().allMatch(JsonRecords::isWrapper)
            ? values.stream().map(value -> (Fields) value.get(SCHEMA)).distinct().toList()
            : List.of();
    all.forEach(this::add);
  }

  List<Fields> rows() {
    return rows;
  }

  KafkaKeys kafkaKeys() {
    return kafkaKeys;
  }

  /** Whether a tombstone came just before the row of this number. */
  boolean followsTombstone(int row) {
    return afterTombstones.contains(row);
  }

  /** Whether a schema has the name that Debezium gives the rows of a table. */
  boolean haveSchemaOfATable() {
    return schemas.stream().anyMatch(schema -> schema.text("name").matches(".+\\..+\\.Value"));
  }

  boolean isNullable(String field) {
    return SourceTypes.isNullable(schemas, field);
  }

  /** The columns for some of the rows. Where no schema gives a field's type, the function may. */
  DraftColumns columnsOf(List<Fields> some, BiFunction<String, TypeGuess, TypeGuess> schemaless) {
    return schemas.isEmpty()
        ? new DraftColumns(some, schemaless)
        : new DraftColumns(
            some,
            (field, guess) -> SourceTypes.inWrapper(schemas, field, guess),
            List.of(PAYLOAD),
            SCHEMA);
  }

  /** Writes what the wrapper needs beside the columns. */
  void writeWrapper(YamlWriter yaml) {
    if (schemas.isEmpty()) {
      return;
    }
    yaml.gap();
    yaml.comment(
        0,
        "The columns have the types of the sample's schema. A run does not read the schema, so change a decimal's scale or a time's unit here when the source does.");
    if (emptyPayloads > 0) {
      yaml.comment(
          0,
          "Some records have a null payload, which deletes nothing here. Give Debezium's transform delete.tombstone.handling.mode=rewrite.");
    }
    yaml.line(0, "privacy:");
    yaml.line(1, "drop: [" + SCHEMA + "]", "or each row would have it in _extra");
  }

  private void add(Keyed record) {
    Fields value = record.value();
    if (value == null) {
      kafkaKeys.addTombstone();
      afterTombstones.add(rows.size());
    } else if (!schemas.isEmpty() && !(value.get(PAYLOAD) instanceof Fields)) {
      emptyPayloads++;
      afterTombstones.add(rows.size());
    } else {
      Fields row = schemas.isEmpty() ? value : value.unwrapped();
      rows.add(row);
      kafkaKeys.add(record.key(), row);
    }
  }

  private static boolean isWrapper(Fields record) {
    return record.fields().keySet().equals(Set.of(SCHEMA, PAYLOAD))
        && record.get(SCHEMA) instanceof Fields schema
        && schema.get("fields") instanceof SampleNode.Items
        && (record.get(PAYLOAD) instanceof Fields || record.get(PAYLOAD).equals(SampleNode.NULL));
  }
}
