package io.tidewater.jobs.pipeline.yaml;

import io.tidewater.jobs.pipeline.IntervalColumns;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.yaml.columns.ColumnNames;
import io.tidewater.jobs.pipeline.yaml.columns.Columns;
import io.tidewater.jobs.pipeline.yaml.columns.Columns.Reference;
import io.tidewater.jobs.pipeline.yaml.values.Option;
import io.tidewater.jobs.pipeline.yaml.values.Options;
import io.tidewater.jobs.pipeline.yaml.values.Value;
import io.tidewater.operators.decode.RowShape;
import java.util.List;

/** Reads what the block {@code history} adds to a key and an order. */
record HistoryReader(Options options, Columns columns) {

  List<String> track(RowShape rows) {
    rejectClashes();
    List<Reference> track = columns.findAll(options.items(Option.TRACK), Option.TRACK);
    for (Reference column : track) {
      if (rows.key().contains(column.name())) {
        column
            .at()
            .rejectText("is in the key, so it never changes", "remove it from history.track");
      }
    }
    return track.stream().map(Reference::name).toList();
  }

  /** The columns that {@code table} and {@code publish} may name. */
  Columns outputColumns(RowShape rows) {
    return columns.origin() == Pipeline.ColumnOrigin.AWAITED
        ? Columns.unknown()
        : Columns.ofOutput(Option.HISTORY, IntervalColumns.of(rows), columns.declared());
  }

  private void rejectClashes() {
    Value block =
        options.stated(Option.COLUMNS).orElseGet(() -> options.implied(Option.COLUMNS, ""));
    for (String name : columns.declared()) {
      if (IntervalColumns.isTaken(name)) {
        Value entry =
            block.content() instanceof Value.Entries declared ? declared.entries().get(name) : null;
        Value at = entry == null ? block.part(name) : ColumnNames.keyOf(block, name, entry);
        at.rejectText(
            "clashes with a column that a history adds",
            "rename the column, and read the field with from: " + name);
      }
    }
  }
}
