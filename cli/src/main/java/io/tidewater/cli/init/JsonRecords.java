package io.tidewater.cli.init;

import io.tidewater.cli.init.columns.DraftColumns;
import io.tidewater.cli.init.fields.SampleNode;
import io.tidewater.cli.init.fields.SampleNode.Fields;
import io.tidewater.cli.init.fields.SourceTypes;
import io.tidewater.cli.init.fields.TypeGuess;
import io.tidewater.cli.init.records.KafkaKeys;
import io.tidewater.cli.init.records.Sample;
import io.tidewater.cli.init.text.YamlWriter;
import io.tidewater.operators.connect.ConnectRows;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.values.JsonPayload;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** A sample of rows in JSON, converted by Kafka Connect's schema if every record has one. */
final class JsonRecords {
  static final String REGISTRY_ADVICE =
      "With schema-registry: URL here, you can remove the columns, and they follow the records' schemas.";

  private static final String SCHEMA = "schema";
  private static final String PAYLOAD = "payload";

  private final Sample sample;
  private final boolean areWrapped;
  private final Encoding.Reader connect = new ConnectRows().newReader();
  private final List<Fields> rows = new ArrayList<>();
  private final Set<Integer> afterTombstones = new HashSet<>();
  private final Set<Fields> schemas = new LinkedHashSet<>();
  private final Map<String, Set<ColumnType>> types = new HashMap<>();
  private final KafkaKeys kafkaKeys = new KafkaKeys();

  JsonRecords(Sample sample) {
    this.sample = sample;
    this.areWrapped =
        sample.beginsWithAny(1, JsonRecords::isWrapper)
            && !sample.beginsWithAny(Integer.MAX_VALUE, record -> !isWrapper(record));
    sample.forEach(this::add);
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
    return SourceTypes.isNullable(List.copyOf(schemas), field);
  }

  /** The columns for some of the rows. Where no schema gives a field's type, the function may. */
  DraftColumns columnsOf(List<Fields> some, BiFunction<String, TypeGuess, TypeGuess> schemaless) {
    return new DraftColumns(
        some,
        (field, guess) ->
            types.containsKey(field)
                ? SourceTypes.inRows(field, types.get(field), guess)
                : schemaless.apply(field, guess));
  }

  /** Writes the format into the {@code source} block, unless it is the default. */
  void writeFormat(YamlWriter yaml) {
    if (sample.hasSchemaIds()) {
      yaml.line(1, "format: json-schema");
      yaml.comment(1, REGISTRY_ADVICE);
    } else if (areWrapped) {
      yaml.line(1, "format: connect-json", "each record is converted by its own schema");
    }
  }

  String keyFormat(String bare) {
    return sample.keyFormat(bare);
  }

  private void add(byte @Nullable [] key, byte @Nullable [] value) throws BadValueException {
    Payload payload =
        value == null ? JsonPayload.NO_VALUE : areWrapped ? unwrap(value) : JsonPayload.of(value);
    if (payload.equals(JsonPayload.NO_VALUE)) {
      kafkaKeys.addTombstone();
      afterTombstones.add(rows.size());
      return;
    }
    Fields row = sample.read(payload);
    rows.add(row);
    kafkaKeys.add(key, row);
    if (payload.schema() instanceof ColumnType.Struct struct) {
      struct
          .fields()
          .forEach(
              field ->
                  types.computeIfAbsent(field.name(), unused -> new HashSet<>()).add(field.type()));
    }
  }

  private Payload unwrap(byte[] value) throws BadValueException {
    try {
      Payload payload = connect.read(value);
      if (Sample.tryToRead(value).map(record -> record.get(SCHEMA)).orElse(null)
          instanceof Fields schema) {
        schemas.add(schema);
      }
      return payload;
    } catch (UnavailableException e) {
      throw new IllegalStateException("JSON needs no service", e);
    }
  }

  /** A schema is null where the connector's record had none. */
  static boolean isWrapper(Fields record) {
    return record.fields().keySet().equals(Set.of(SCHEMA, PAYLOAD))
        && (record.get(SCHEMA).equals(SampleNode.NULL)
            || (record.get(SCHEMA) instanceof Fields schema
                && schema.get("fields") instanceof SampleNode.Items))
        && (record.get(PAYLOAD) instanceof Fields || record.get(PAYLOAD).equals(SampleNode.NULL));
  }

  /** The row of a record, which is where a pipeline's paths begin. */
  static Fields rowOf(Fields record) {
    return isWrapper(record) ? record.unwrapped() : record;
  }
}
