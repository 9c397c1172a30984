package io.tidewater.jobs.table;

import io.tidewater.jobs.pipeline.HistoryKind;
import io.tidewater.jobs.pipeline.IntervalColumns;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.Target;
import io.tidewater.jobs.pipeline.UpsertKind;
import io.tidewater.operators.decode.ChangeLog;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.operators.rollup.Rollup;
import io.tidewater.sinks.History;
import io.tidewater.streams.internal.table.IcebergTypes;
import io.tidewater.streams.internal.table.KeyAndOrder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.jspecify.annotations.Nullable;

/**
 * One table, as a pipeline wants it.
 *
 * @param added Tidewater's own columns, which an adopted table gains if it lacks them
 * @param nullable columns that the table may not require
 * @param fixed columns whose types must be the table's, because a rollup computes with them
 * @param tokens the {@link RecordedTokens}
 */
public record WantedTable(
    Pipeline.Table settings,
    Schema schema,
    Set<String> added,
    Set<String> nullable,
    Set<String> fixed,
    List<String> key,
    List<String> orderBy,
    Map<String, String> tokens,
    TableContents contents) {

  /**
   * The table of decoded records: a rollup's events, a history's changes, or else the table itself.
   */
  static WantedTable ofRows(Pipeline pipeline) {
    RowShape rows = pipeline.target().rows();
    List<Column> columns = rows.rowColumns();
    Schema schema = schemaOf(rows);
    Set<String> added = names(columns.subList(rows.columns().size(), columns.size()));

    Pipeline.Table settings =
        pipeline
            .target()
            .kind()
            .match(
                ingest -> pipeline.target().table(),
                upsert -> pipeline.target().table(),
                rollup -> secondTable(pipeline.target(), rows.eventTime(), "day"),
                history ->
                    secondTable(pipeline.target(), SystemColumns.CHANGED_AT.name(), "month"));

    return new WantedTable(
        settings,
        schema,
        added,
        nullable(rows),
        pipeline.target().kind().aggregatedColumns().all(),
        rows.rowKey(),
        rows.orderBy(),
        RecordedTokens.properties(pipeline),
        pipeline.target().kind() instanceof UpsertKind upsert
            ? new RecordedUpdates(upsert.updates())
            : TableContents.DECODED);
  }

  /** The table that the pipeline is named for. */
  static WantedTable ofOutput(Pipeline pipeline) {
    return pipeline
        .target()
        .kind()
        .match(
            ingest -> ofRows(pipeline),
            upsert -> ofRows(pipeline),
            rollup -> ofResults(pipeline, rollup.spec()),
            history -> ofHistory(pipeline, history));
  }

  /** A table of decoded rows beside a derived one. It has those of its properties that apply. */
  private static Pipeline.Table secondTable(Target target, String column, String transform) {
    return new Pipeline.Table(
        target.rowsTable().name(),
        List.of(new Pipeline.PartitionField(column, transform)),
        List.of(),
        target.table().formatVersion(),
        ColumnProperties.keep(target.table().properties(), has(schemaOf(target.rows()))));
  }

  private static WantedTable ofHistory(Pipeline pipeline, HistoryKind history) {
    RowShape rows = pipeline.target().rows();
    List<Column> columns = IntervalColumns.of(rows);
    List<String> key = IntervalColumns.key(rows);
    Set<String> added = names(columns.subList(rows.columns().size(), columns.size()));
    return new WantedTable(
        pipeline.target().table(),
        IcebergTypes.schema(columns, Set.copyOf(key), Set.copyOf(key)),
        added,
        Set.of(History.VALID_TO, SystemColumns.EXTRA.name(), SystemColumns.SOURCE_TIMESTAMP.name()),
        Set.of(),
        key,
        rows.orderBy(),
        RecordedTokens.properties(pipeline),
        new TableContents.IntervalRows(RecordedHistory.describe(rows, history)));
  }

  /** The table of a rollup's results. */
  private static WantedTable ofResults(Pipeline pipeline, Rollup rollup) {
    Set<String> window = names(List.of(Rollup.WINDOW_START, Rollup.WINDOW_END));
    Schema schema = IcebergTypes.schema(rollup.output(), window, Set.of());
    Pipeline.Table file = pipeline.target().table();
    // A property of a column that neither table has stays, for Iceberg to judge.
    Predicate<String> notOnlyOfEvents = has(schema).or(has(ofRows(pipeline).schema()).negate());
    return new WantedTable(
        new Pipeline.Table(
            file.name(),
            file.partitionBy(),
            file.sortBy(),
            file.formatVersion(),
            ColumnProperties.keep(file.properties(), notOnlyOfEvents)),
        schema,
        names(List.of(Rollup.OVERFLOW, Rollup.REPAIR, Rollup.EVENTS)),
        names(rollup.output().stream().filter(column -> !window.contains(column.name())).toList()),
        Stream.concat(
                window.stream(), Stream.concat(rollup.groupBy().stream(), Rollup.ORDER_BY.stream()))
            .collect(Collectors.toUnmodifiableSet()),
        rollup.key(),
        Rollup.ORDER_BY,
        RecordedTokens.ofResults(pipeline, rollup),
        new TableContents.WindowRows(rollup));
  }

  WantedTable with(String property, String value) {
    Map<String, String> properties = new HashMap<>(settings.properties());
    properties.put(property, value);
    return with(settings.formatVersion(), properties);
  }

  WantedTable inFormat(int formatVersion) {
    return with(formatVersion, settings.properties());
  }

  private WantedTable with(@Nullable Integer formatVersion, Map<String, String> properties) {
    return new WantedTable(
        new Pipeline.Table(
            settings.name(), settings.partitionBy(), settings.sortBy(), formatVersion, properties),
        schema,
        added,
        nullable,
        fixed,
        key,
        orderBy,
        tokens,
        contents);
  }

  /** The file's properties, and those that Tidewater records, for a table that has these so far. */
  Map<String, String> properties(Map<String, String> stored) {
    Map<String, String> properties = new HashMap<>(settings.properties());
    properties.putAll(KeyAndOrder.properties(key, orderBy));
    properties.putAll(tokens);
    properties.putAll(contents.properties(stored));
    return properties;
  }

  /**
   * The columns whose values hardly repeat within a file, so that a dictionary is wasted on them.
   */
  List<String> unique() {
    return Stream.concat(
            key.size() == 1 ? key.stream() : Stream.empty(), Stream.of(SystemColumns.OFFSET.name()))
        .filter(has(schema))
        .toList();
  }

  public static Schema schemaOf(RowShape rows) {
    Set<String> key = Set.copyOf(rows.rowKey());
    return IcebergTypes.schema(rows.rowColumns(), key, key);
  }

  /** In an archive of changes, a delete may have no more than its key. */
  private static Set<String> nullable(RowShape rows) {
    boolean isArchive =
        rows.keepsEveryChange()
            || (rows.changeLog() != null && rows.changeLog().use() == ChangeLog.Use.ARCHIVE);
    return names(
        rows.rowColumns().stream()
            .filter(
                column ->
                    column.equals(SystemColumns.EXTRA)
                        || column.equals(SystemColumns.SOURCE_TIMESTAMP)
                        || column.equals(SystemColumns.SOURCE_TABLE)
                        || column.equals(SystemColumns.SOURCE_NAME)
                        || column.equals(SystemColumns.SOURCE_CHANGE)
                        || (isArchive
                            && rows.columns().contains(column)
                            && !rows.key().contains(column.name())))
            .toList());
  }

  private static Predicate<String> has(Schema schema) {
    return column -> !column.isEmpty() && schema.findField(column) != null;
  }

  private static Set<String> names(List<Column> columns) {
    return columns.stream().map(Column::name).collect(Collectors.toUnmodifiableSet());
  }
}
