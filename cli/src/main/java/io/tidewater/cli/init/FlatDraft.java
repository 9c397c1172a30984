package io.tidewater.cli.init;

import io.tidewater.cli.init.columns.DraftColumn;
import io.tidewater.cli.init.columns.DraftColumns;
import io.tidewater.cli.init.columns.EventTimeChoice;
import io.tidewater.cli.init.columns.PartitionChoice;
import io.tidewater.cli.init.fields.SampleNode.Fields;
import io.tidewater.cli.init.fields.SourceTypes;
import io.tidewater.cli.init.keys.ChangeKey;
import io.tidewater.cli.init.keys.DeleteMark;
import io.tidewater.cli.init.keys.JobChoice;
import io.tidewater.cli.init.keys.SampleRows;
import io.tidewater.cli.init.keys.UpsertBlock;
import io.tidewater.cli.init.text.PipelineNames;
import io.tidewater.cli.init.text.YamlWriter;
import io.tidewater.operators.decode.ChangeLog;
import io.tidewater.operators.decode.ColumnType.Simple;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.table.data.TimestampData;
import org.jspecify.annotations.Nullable;

/**
 * The pipeline for changes that Debezium's {@code ExtractNewRecordState} has flattened. A delete is
 * then a copy of the old row, or its key among zeros, so no column of the row orders or times it.
 */
final class FlatDraft implements PipelineDraft {
  private static final String DELETED = "__deleted";
  private static final String OP = "__op";
  private static final String COMMITTED = "__source_ts_ms";
  private static final List<String> POSITIONS = List.of("__lsn", "__source_lsn");
  private static final List<String> ADDED =
      Stream.concat(
              Stream.of(DELETED, OP, COMMITTED, "__ts_ms", "__table", "__source_table"),
              POSITIONS.stream())
          .toList();

  private final JsonRecords records;
  private final PipelineNames names;
  private final @Nullable DeleteMark mark;
  private final ChangeKey.Choice key;
  private final DraftColumns columns;

  FlatDraft(JsonRecords records, PipelineNames names, boolean hasKafkaKeys) {
    this.records = records;
    this.names = names;
    this.mark =
        has(DELETED)
            ? new DeleteMark(DELETED, "true", true)
            : has(OP) ? new DeleteMark(OP, "d", true) : null;
    DraftColumns ofAll = records.columnsOf(records.rows(), SourceTypes::withoutSchema);
    this.key = chooseKey(ofAll, hasKafkaKeys);
    this.columns =
        key.isSure() && !records.rows().stream().allMatch(this::isDelete)
            ? records.columnsOf(
                records.rows().stream().map(this::withoutFiller).toList(),
                SourceTypes::withoutSchema)
            : ofAll;
  }

  /** Whether Debezium adds a field of this name. */
  static boolean isAdded(String field) {
    return ADDED.contains(field);
  }

  static boolean fits(JsonRecords records) {
    return records.haveSchemaOfATable()
        || records.rows().stream()
            .anyMatch(row -> ADDED.stream().anyMatch(row.fields()::containsKey));
  }

  @Override
  public boolean isEmpty() {
    return columns.all().isEmpty();
  }

  @Override
  public void write(YamlWriter yaml) {
    names.writeName(yaml);
    yaml.comment(0, "These are changes of a database's table, which Debezium has flattened.");
    key.writeJob(yaml);
    names.writeSource(yaml);
    records.writeFormat(yaml);
    yaml.line(
        1,
        "key-format: " + records.keyFormat(key.kafkaFormat()),
        "for a tombstone, which deletes its key in an upsert");
    yaml.gap();
    columns.write(yaml);

    yaml.gap();
    var eventTime =
        new EventTimeChoice(
            columns, records.rows().size(), Instant.now(), List.of(COMMITTED)::equals);
    eventTime.write(yaml);
    Optional<UpsertBlock> upsert = key.block(field -> columns.of(field).name());
    upsert.ifPresent(this::addOrderAndDeletes);
    upsert.ifPresent(block -> key.write(block, yaml));
    PartitionChoice.write(
        yaml,
        names.table(),
        upsert.filter(block -> key.isSure()).map(block -> block.key().get(0)),
        eventTime.name(),
        columns::has);
  }

  private void addOrderAndDeletes(UpsertBlock block) {
    var rows = new SampleRows(columns.all(), records.rows());
    List<DraftColumn> ofTheLog =
        Stream.concat(Stream.of(COMMITTED), POSITIONS.stream())
            .flatMap(field -> columns.find(field).stream())
            .filter(
                column ->
                    rows.isComplete(column)
                        && (column.guess().isTimestamp() || column.guess().type() == Simple.LONG))
            .toList();
    List<DraftColumn> keyColumns = key.fields().stream().map(columns::of).toList();
    if (records.kafkaKeys().tombstones() == 0
        && rows.groups(keyColumns).stream().anyMatch(life -> endsOutOfTurn(rows, life, ofTheLog))) {
      block.orderBy(
          ofTheLog.stream().map(DraftColumn::name).toList(),
          "the sample is not in the order of the log");
    } else {
      // Positions begin again at a fail-over, and a snapshot's clock is not the log's.
      block.orderAsKafka("Debezium sends a key's changes in order");
    }
    if (mark != null) {
      block.deleteWhen(mark);
    }
  }

  /** Whether a key's last record is older than an earlier one, by every field of the log. */
  private static boolean endsOutOfTurn(
      SampleRows rows, List<Integer> life, List<DraftColumn> ofTheLog) {
    long[] last = place(rows, life.get(life.size() - 1), ofTheLog);
    return life.stream()
        .filter(row -> !rows.get(row).text(OP).equals("r"))
        .anyMatch(row -> Arrays.compare(place(rows, row, ofTheLog), last) > 0);
  }

  private static long[] place(SampleRows rows, int row, List<DraftColumn> ofTheLog) {
    return ofTheLog.stream()
        .map(column -> rows.value(column, row))
        .mapToLong(
            value ->
                value instanceof TimestampData time
                    ? time.getMillisecond()
                    : value instanceof Long number ? number : 0)
        .toArray();
  }

  private ChangeKey.Choice chooseKey(DraftColumns ofAll, boolean hasKafkaKeys) {
    var changes = new ChangeKey(records.kafkaKeys(), hasKafkaKeys);
    for (int i = 0; i < records.rows().size(); i++) {
      Fields row = records.rows().get(i);
      if (records.followsTombstone(i)) {
        changes.addTombstone();
      }
      changes.add(
          new ChangeKey.Step(
              isDelete(row) ? "d" : row.text(OP),
              row.only(field -> !field.startsWith("__")),
              null,
              row.text("__table") + row.text("__source_table")));
    }
    List<String> candidates =
        ofAll.all().stream()
            .filter(column -> column.guess().canBeKey())
            .map(column -> column.from().get(0))
            .toList();
    ChangeKey.Choice choice = changes.choose(candidates, records::isNullable, names.pipeline());
    if (records.rows().stream().anyMatch(FlatDraft::leavesOutAValue)) {
      return choice.doubted(
          "An update leaves a large value out as unchanged, and would overwrite it. Set REPLICA IDENTITY FULL, or read the changes unflattened");
    }
    if (choice.isSure() || has(OP) || hasKafkaKeys) {
      return choice;
    }
    // Nothing tells an insert from an update, so the rows must show it themselves.
    List<String> proven =
        new JobChoice(ofAll, records.rows(), records.kafkaKeys(), names.pipeline()).provenKey();
    return proven.isEmpty() ? choice : ChangeKey.Choice.guessed(proven);
  }

  private static boolean leavesOutAValue(Fields row) {
    return row.fields().keySet().stream()
        .map(row::text)
        .anyMatch(ChangeLog.UNAVAILABLE_VALUE::equals);
  }

  /** An upsert reads only these fields of a delete. */
  private Fields withoutFiller(Fields row) {
    return isDelete(row)
        ? row.only(field -> field.startsWith("__") || key.fields().contains(field))
        : row;
  }

  private boolean isDelete(Fields row) {
    return mark != null && mark.matches(row);
  }

  private boolean has(String field) {
    return records.rows().stream().anyMatch(row -> row.fields().containsKey(field));
  }
}
