package io.tidewater.operators.source;

import io.tidewater.operators.side.SideRecord;
import java.util.Map;
import org.apache.flink.table.data.RowData;

/** What the source emits. None of it is changed or reused afterwards. */
public sealed interface Reading {

  /** A row, or a delete if its kind is {@code RowKind.DELETE}. */
  record Row(RowData row) implements Reading {}

  /** A record that could not become a row. */
  record Dead(SideRecord record) implements Reading {}

  /**
   * Accounts for the offsets of one partition from {@code from} up to {@code to}.
   *
   * @param starts where reading of all topics began; only in a reader's first report
   * @param skippedTo offsets from {@code from} up to this one had expired; else equal to it
   * @param ignored the number of records that were meant to give nothing, by reason
   */
  record Report(
      Map<String, TopicOffsets> starts,
      String topic,
      int partition,
      long from,
      long skippedTo,
      long to,
      int rows,
      int dead,
      Map<String, Integer> ignored)
      implements Reading {}
}
