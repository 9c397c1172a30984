package io.tidewater.cli.init;

import io.tidewater.cli.init.columns.DraftColumns;
import io.tidewater.cli.init.columns.PartitionChoice;
import io.tidewater.cli.init.fields.FieldSpellings;
import io.tidewater.cli.init.fields.SampleNode.Fields;
import io.tidewater.cli.init.fields.SourceTypes;
import io.tidewater.cli.init.keys.ChangeKey;
import io.tidewater.cli.init.keys.UpsertBlock;
import io.tidewater.cli.init.records.ChangeTools;
import io.tidewater.cli.init.records.KafkaKeys;
import io.tidewater.cli.init.records.Sample;
import io.tidewater.cli.init.text.PipelineNames;
import io.tidewater.cli.init.text.YamlWriter;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ChangeLog;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.operators.format.internal.envelope.RecordContent;
import io.tidewater.operators.format.internal.evolution.ReservedNames;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The pipeline that mirrors a database's table from a change log in JSON. */
final class ChangeDraft implements PipelineDraft {
  private static final Fields NOTHING = new Fields(Map.of());

  private final Sample sample;
  private final ChangeLog.Tool tool;
  private final ChangeTools changes;
  private final KafkaKeys kafkaKeys = new KafkaKeys();
  private final ChangeKey steps;
  private final List<Fields> written = new ArrayList<>();
  private final List<Fields> deleted = new ArrayList<>();
  private final Map<String, ColumnType> types = new LinkedHashMap<>();
  private final Set<Fields> rowSchemas = new LinkedHashSet<>();
  private final Set<String> tables = new LinkedHashSet<>();
  private final ChangeKey.Choice key;
  private final DraftColumns columns;
  private PipelineNames names = PipelineNames.ofTable("", "", "");
  private final Set<List<String>> definedKeys = new HashSet<>();
  private List<String> namedKey = List.of();

  /** Whether Debezium wrote the rows from a table, with Kafka Connect's spellings and keys. */
  private boolean isRelational = true;

  private boolean lacksSchema;
  private boolean truncates;

  /** The changes give better names than these, but an entry keeps the table that it was given. */
  ChangeDraft(Sample sample, PipelineNames given) {
    this.sample = sample;
    this.tool = ChangeTools.of(sample).orElseThrow();
    this.changes = new ChangeTools(tool);
    this.steps =
        new ChangeKey(kafkaKeys, sample.showsKafkaKeys() && tool == ChangeLog.Tool.DEBEZIUM);
    sample.forEach(this::add);
    if (given.isEntry()) {
      names = PipelineNames.ofEntry(names.pipeline(), given.table());
    } else if (tool != ChangeLog.Tool.DEBEZIUM) {
      // These tools have no usual topic, and may not name the table.
      names =
          tables.equals(Set.of(""))
              ? given
              : new PipelineNames(names.pipeline(), given.topic(), names.table());
    }
    if (definedKeys.size() == 1) {
      namedKey = definedKeys.iterator().next();
    }
    DraftColumns ofAll = columnsOf(deleted.stream());
    List<String> candidates =
        ofAll.all().stream()
            .filter(column -> column.guess().canBeKey())
            .map(column -> column.from().get(0))
            .filter(field -> !field.equalsIgnoreCase("_deleted_at"))
            .toList();
    key =
        !namedKey.isEmpty()
            ? steps.named(namedKey, candidates)
            : steps.choose(
                candidates,
                field -> SourceTypes.isNullable(List.copyOf(rowSchemas), field),
                names.pipeline());
    // An upsert reads only the key of a delete, whose other fields may be zeros and empty text.
    columns =
        key.isSure() && !written.isEmpty()
            ? columnsOf(deleted.stream().map(row -> row.only(key.fields()::contains)))
            : ofAll;
  }

  static boolean fits(Sample sample) {
    return ChangeTools.of(sample).isPresent();
  }

  /** Whether an upsert with no options would do, since the records give its columns and its key. */
  boolean needsNoOptions() {
    return !declaresColumns() && !truncates && key.isSure() && kafkaKeys.areObjects();
  }

  boolean hasSchema() {
    return !lacksSchema;
  }

  /**
   * Whether the two look like shards: their names differ only in digits, and their fields not at
   * all.
   */
  boolean isShardBeside(ChangeDraft other) {
    return stem().equals(other.stem()) && fields().equals(other.fields());
  }

  private String stem() {
    return names.pipeline().replaceAll("\\d", "");
  }

  private Set<String> fields() {
    return columns.all().stream().map(column -> column.from().get(0)).collect(Collectors.toSet());
  }

  @Override
  public boolean isEmpty() {
    return columns.all().isEmpty();
  }

  @Override
  public void write(YamlWriter yaml) {
    names.writeName(yaml);
    key.writeJob(yaml);
    writeSource(yaml);
    yaml.gap();
    if (declaresColumns()) {
      yaml.comment(
          0,
          lacksSchema && !isRelational
              ? "The records have no schema, so the types are guesses."
              : lacksSchema
                  ? "Without a schema, the types are guesses: a decimal can look like a string, and a time like a long."
                  : "The columns are declared, because a table cannot have all of the schema's names.");
      columns.write(yaml);
    } else {
      yaml.comment(0, "The records carry their schema, so the table takes its columns from them.");
    }
    yaml.gap();
    yaml.comment(0, "The event time is the database's commit time; the order is that of its log.");
    Optional<UpsertBlock> upsert = key.block(this::columnOf);
    upsert.ifPresent(block -> key.write(block, yaml));
    PartitionChoice.write(
        yaml,
        names.table(),
        upsert.filter(block -> key.isSure()).map(block -> block.key().get(0)),
        SystemColumns.SOURCE_TIMESTAMP.name(),
        columns::has);
  }

  private void writeSource(YamlWriter yaml) {
    names.writeSource(yaml);
    String encoding = sample.hasSchemaIds() ? "json-schema" : "json";
    yaml.line(1, "format: " + changes.format(encoding));
    if (tool == ChangeLog.Tool.OGG) {
      yaml.line(1, "zone: UTC", "that of op_ts, which the records do not tell");
    }
    if (sample.hasSchemaIds()) {
      yaml.comment(1, JsonRecords.REGISTRY_ADVICE);
    }
    String keys = sample.keyFormat(key.kafkaFormat());
    if (!keys.equals(encoding) && !(sample.hasSchemaIds() && kafkaKeys.isEmpty())) {
      yaml.line(1, "key-format: " + keys);
    }
    if (tables.size() > 1 && key.isSure()) {
      yaml.comment(1, "The sample has changes of several tables, which look like shards of one.");
    }
    if (truncates && key.isSure()) {
      yaml.line(1, "on-truncate: apply", "the sample has a truncate; this empties the table too");
    } else if (truncates) {
      yaml.line(1, "on-truncate: ignore", "the sample has a truncate; for an upsert, write apply");
    }
  }

  private DraftColumns columnsOf(Stream<Fields> deletes) {
    return new DraftColumns(
        Stream.concat(written.stream(), deletes).toList(),
        (field, guess) -> {
          ColumnType type = types.get(field);
          return type == null
              ? (isRelational ? SourceTypes.withoutSchema(field, guess) : guess)
              : SourceTypes.converted(type, guess);
        });
  }

  private String columnOf(String field) {
    List<String> added =
        Stream.concat(SystemColumns.CHANGE_LOG.stream(), SystemColumns.KAFKA.stream())
            .map(Column::name)
            .toList();
    return declaresColumns()
        ? columns.of(field).name()
        : ReservedNames.columnOf(field, added::contains);
  }

  private boolean declaresColumns() {
    Set<String> fields = types.keySet();
    return lacksSchema
        || fields.stream().map(FieldSpellings::fold).distinct().count() < fields.size()
        || fields.stream()
            .anyMatch(
                field ->
                    field.isBlank()
                        || (field.contains(".")
                            && fields.contains(field.substring(0, field.indexOf('.')))));
  }

  private void add(byte @Nullable [] kafkaKey, byte @Nullable [] value) throws BadValueException {
    if (value == null) {
      steps.addTombstone();
      return;
    }
    ChangeTools.Read read = changes.read(kafkaKey, value);
    isRelational &= read.key() == null;
    if (read.key() != null && !read.key().isEmpty() && read.changes().get(0).row() != null) {
      namedKey = read.key();
    }
    for (RecordContent event : read.changes()) {
      if (event instanceof RecordContent.Write write) {
        written.add(add(write.origin(), write.after(), kafkaKey, value));
      } else if (event instanceof RecordContent.Update update) {
        written.add(add(update.origin(), update.row(), kafkaKey, value));
      } else if (event instanceof RecordContent.Delete delete && delete.before() != null) {
        deleted.add(add(delete.origin(), delete.before(), kafkaKey, value));
      } else if (event instanceof RecordContent.Truncate) {
        truncates = true;
      } else if (tool == ChangeLog.Tool.DMS) {
        Fields control = Sample.tryToRead(value).orElse(NOTHING);
        if (!ChangeTools.definedKey(control).isEmpty()) {
          definedKeys.add(ChangeTools.definedKey(control));
        }
      }
    }
  }

  private Fields add(
      RecordContent.Origin origin, Payload payload, byte @Nullable [] kafkaKey, byte[] value)
      throws BadValueException {
    Fields row = sample.read(payload);
    steps.add(
        new ChangeKey.Step(
            origin.op(),
            row,
            origin.op().equals("u") && isRelational ? changes.before(value) : null,
            origin.table()));
    kafkaKeys.add(isRelational ? kafkaKey : null, row);
    if (payload.schema() instanceof ColumnType.Struct struct) {
      struct.fields().forEach(field -> types.put(field.name(), field.type()));
    } else {
      lacksSchema = true;
    }
    if (tables.isEmpty()) {
      describeTable(Sample.tryToRead(value).orElse(NOTHING), origin.table());
    }
    tables.add(origin.table());
    return row;
  }

  private void describeTable(Fields record, String table) {
    if (tool != ChangeLog.Tool.DEBEZIUM) {
      String[] parts = ("." + table).split("\\.", -1);
      names = PipelineNames.ofTable("", parts[parts.length - 2], parts[parts.length - 1]);
      return;
    }
    Fields source = record.unwrapped().get("source") instanceof Fields fields ? fields : NOTHING;
    String namespace = source.text(source.text("schema").isEmpty() ? "db" : "schema");
    names =
        PipelineNames.ofTable(
            source.text("name"), namespace, source.text(isRelational ? "table" : "collection"));
    if (record.get("schema") instanceof Fields schema) {
      SourceTypes.schemasOf(List.of(schema), "after").forEach(rowSchemas::add);
    }
  }
}
