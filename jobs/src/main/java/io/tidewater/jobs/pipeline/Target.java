package io.tidewater.jobs.pipeline;

import io.tidewater.operators.decode.Privacy;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.format.internal.select.FieldCondition;
import io.tidewater.operators.format.internal.select.Selection;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a pipeline makes of its source's records: one table that users read, and any that its kind
 * keeps beside it.
 *
 * @param table the settings of the table that users read
 * @param rows how records are decoded. For an ingest with {@code dedupe-by}, those columns are the
 *     key and the event time is the order. A rollup's rows are its events, which have no key, and a
 *     history's are its changes
 * @param tombstoneRetention null if deletes are remembered for good
 * @param publish null if every commit goes to {@code main}
 */
public record Target(
    TargetKind kind,
    Pipeline.Table table,
    RowShape rows,
    Pipeline.Evolution evolution,
    @Nullable Duration tombstoneRetention,
    Pipeline.@Nullable Publish publish,
    List<Match> matches) {

  /**
   * The target takes only the records in which the scalar at this path has this text.
   *
   * @param namesTable whether the text is part of the table's name. A record that cannot be read is
   *     then reported once for all tables, and this one ignores it
   */
  public record Match(List<String> field, String text, boolean namesTable)
      implements Serializable {}

  /** The same target, which takes only the records that have this match too. */
  public Target with(Match match) {
    return new Target(
        kind,
        table,
        rows,
        evolution,
        tombstoneRetention,
        publish,
        Stream.concat(matches.stream(), Stream.of(match)).toList());
  }

  /** The same target, with these private fields. */
  public Target with(Privacy privacy) {
    return new Target(
        kind, table, rows.hiding(privacy), evolution, tombstoneRetention, publish, matches);
  }

  /** Its {@link #matches}, as decoders take them. */
  public Selection selection() {
    return new Selection(
        matches.stream().map(match -> new FieldCondition(match.field, match.text)).toList(),
        matches.stream().noneMatch(Match::namesTable));
  }

  /** Its tables, beginning with the {@link #output}. */
  public List<TargetTable> tables() {
    return kind.tables(table.name());
  }

  /** The table that users read. */
  public TargetTable output() {
    return tables().get(0);
  }

  /** The table that takes the decoded rows, which is the output unless that is derived. */
  public TargetTable rowsTable() {
    return tables().stream().filter(each -> !each.role().isDerived()).findFirst().orElseThrow();
  }

  /** Whether the output is computed from the {@link #rowsTable}. */
  public boolean isDerived() {
    return output().role().isDerived();
  }

  /**
   * Whether the output is aggregated. A late event is then in the {@link #rowsTable} at once, and
   * reaches the output only when repair recomputes its windows.
   */
  public boolean isAggregated() {
    return output().role().isAggregated();
  }

  /**
   * Whether the columns or the key are not known until the table or the first records have been
   * read.
   */
  public boolean awaitsColumns() {
    return evolution.columns() == Pipeline.ColumnOrigin.AWAITED
        || evolution.key() == Pipeline.ColumnOrigin.AWAITED;
  }

  /** Whether Tidewater chooses the types of some columns, from a schema or from values. */
  public boolean infersTypes() {
    return evolution.columns() != Pipeline.ColumnOrigin.FILE
        || rows.unknownFields() == RowShape.UnknownFields.ADD;
  }
}
