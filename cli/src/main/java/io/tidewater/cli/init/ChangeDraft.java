package io.tidewater.cli.init;

import io.tidewater.cli.init.Node.Fields;
import io.tidewater.operators.connect.ConnectJson;
import io.tidewater.operators.debezium.ChangeReader;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ChangeEvent;
import io.tidewater.operators.decode.ChangeLog;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.operators.decode.UnavailableException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The pipeline that mirrors a database's table from Debezium's JSON. */
final class ChangeDraft implements Draft {
  private static final List<String> OPS = List.of("c", "u", "d", "r", "t");

  private final Sample sample;
  private final Encoding.Reader payloads = new ConnectJson().newReader();
  private final ChangeReader changes =
      new ChangeReader(
          new ChangeLog(
              ChangeLog.Use.MIRROR,
              ChangeLog.OnTruncate.STOP,
              List.of(),
              ChangeLog.UNAVAILABLE_VALUE));
  private final ChangeKey key = new ChangeKey();
  private final List<Fields> written = new ArrayList<>();
  private final List<Fields> deleted = new ArrayList<>();
  private final Set<Names> tables = new LinkedHashSet<>();
  private final DraftColumns columns;
  private @Nullable ColumnType schema;
  private boolean lacksSchema;
  private boolean truncates;

  ChangeDraft(Sample sample) {
    this.sample = sample;
    sample.forEach(this::add);
    // A delete may have only the key, with zeros and empty text in the other fields.
    columns = new DraftColumns(written.isEmpty() ? deleted : written);
  }

  static boolean isChange(Fields record) {
    Fields event = unwrapped(record);
    return OPS.contains(event.text("op"))
        && event.get("source") instanceof Fields
        && (event.fields().containsKey("after") || event.fields().containsKey("before"));
  }

  @Override
  public boolean isEmpty() {
    return columns.all().isEmpty();
  }

  @Override
  public void write(Yaml yaml) {
    Names names = tables.iterator().next();
    Map<String, String> columnByField = keyCandidates();
    List<String> candidates = List.copyOf(columnByField.keySet());
    List<String> chosen =
        key.choose(candidates, names.pipeline()).stream()
            .map(field -> columnByField.getOrDefault(field, field))
            .toList();
    yaml.line(0, "name: " + Yaml.value(names.pipeline()));
    if (chosen.isEmpty()) {
      yaml.comment(0, "No field looks like a primary key, so each change becomes a row.");
      yaml.comment(0, "To mirror the table, write upsert, and its key under upsert.key.");
      yaml.line(0, "job: ingest");
    } else {
      yaml.line(0, "job: upsert", "mirrors the database's table");
    }
    writeSource(yaml, names);
    writeColumns(yaml);
    yaml.gap();
    yaml.comment(0, "The event time is the database's commit time; the order is that of its log.");
    if (!chosen.isEmpty()) {
      yaml.line(0, "upsert:");
      yaml.line(
          1,
          "key: " + Yaml.list(chosen),
          key.isFromKafka(candidates)
              ? "the fields of the Kafka key"
              : "a guess: it must be the table's whole primary key");
    }
    Partitioning.write(
        yaml,
        names.table(),
        chosen.stream().findFirst(),
        SystemColumns.SOURCE_TIMESTAMP.name(),
        columns::has);
  }

  private void writeSource(Yaml yaml, Names names) {
    names.writeSource(yaml);
    yaml.line(1, "format: debezium-json");
    if (tables.size() > 1) {
      yaml.comment(
          1,
          "The sample has changes of several tables. Unless they are shards of one, each needs a pipeline and a sample of its own.");
    }
    if (truncates) {
      yaml.comment(
          1, "The sample has a truncate, which stops the job. To empty the table instead:");
      yaml.comment(1, "on-truncate: apply");
    }
  }

  private void writeColumns(Yaml yaml) {
    yaml.gap();
    if (lacksSchema) {
      yaml.comment(
          0,
          "Without a schema, a decimal can look like a string and a date like a long. Write those as {type: \"decimal(12,2)\", format: base64} and {type: date, unit: days}.");
      columns.write(yaml);
    } else {
      yaml.comment(0, "The records carry their schema, so the table takes its columns from them.");
    }
  }

  private Map<String, String> keyCandidates() {
    Map<String, String> columnByField = new LinkedHashMap<>();
    if (!lacksSchema && schema instanceof ColumnType.Struct struct) {
      struct.fields().stream()
          .filter(field -> JobChoice.isKeyType(field.type()))
          .forEach(field -> columnByField.put(field.name(), field.name()));
    } else {
      columns.all().stream()
          .filter(column -> JobChoice.isKeyType(column.guess().type()))
          .forEach(column -> columnByField.put(column.from().get(0), column.name()));
    }
    return columnByField;
  }

  private void add(byte @Nullable [] kafkaKey, byte[] value) throws BadValueException {
    ChangeEvent event = read(value);
    if (event instanceof ChangeEvent.Write write) {
      written.add(row(write.origin(), write.after()));
    } else if (event instanceof ChangeEvent.Delete delete && delete.before() != null) {
      deleted.add(row(delete.origin(), delete.before()));
    } else {
      truncates |= event instanceof ChangeEvent.Truncate;
      return;
    }
    if (kafkaKey != null) {
      Sample.tryToRead(kafkaKey).map(ChangeDraft::unwrapped).ifPresent(key::addKafkaKey);
    }
    if (tables.size() < 2) {
      tables.add(namesOf(value));
    }
  }

  private ChangeEvent read(byte[] value) throws BadValueException {
    try {
      return changes.read(payloads.read(value));
    } catch (UnavailableException e) {
      throw new IllegalStateException("JSON needs no service", e);
    }
  }

  private Fields row(ChangeEvent.Origin origin, Payload payload) throws BadValueException {
    Fields row = sample.read(payload);
    key.add(origin.op(), row);
    lacksSchema |= payload.schema() == null;
    schema = schema == null ? payload.schema() : schema;
    return row;
  }

  private static Names namesOf(byte[] value) {
    Node node = Sample.tryToRead(value).map(all -> unwrapped(all).get("source")).orElse(Node.NULL);
    Fields source = node instanceof Fields fields ? fields : new Fields(Map.of());
    String namespace = source.text(source.text("schema").isEmpty() ? "db" : "schema");
    return Names.ofTable(source.text("name"), namespace, source.text("table"));
  }

  private static Fields unwrapped(Fields record) {
    return record.fields().containsKey("schema") && record.get("payload") instanceof Fields payload
        ? payload
        : record;
  }
}
