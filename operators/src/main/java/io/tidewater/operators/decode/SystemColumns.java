package io.tidewater.operators.decode;

import io.tidewater.operators.decode.ColumnType.Simple;
import java.util.List;

/** The columns that a decoder adds after the user's. */
public final class SystemColumns {

  /** Fields that no column takes, as a JSON object; null if there are none. */
  public static final Column EXTRA = Column.of("_extra", Simple.STRING);

  public static final Column TOPIC = Column.of("_kafka_topic", Simple.STRING);
  public static final Column PARTITION = Column.of("_kafka_partition", Simple.INT);
  public static final Column OFFSET = Column.of("_kafka_offset", Simple.LONG);
  public static final Column EPOCH = Column.of("_kafka_epoch", Simple.INT);
  public static final Column TIMESTAMP = Column.of("_kafka_timestamp", Simple.TIMESTAMPTZ);

  /** What a change did: c, u, d, r or t, for create, update, delete, snapshot read or truncate. */
  public static final Column SOURCE_OP = Column.of("_source_op", Simple.STRING);

  /** Where a change is in the log of its database. As text, it sorts in the order of the log. */
  public static final Column SOURCE_POSITION = Column.of("_source_position", Simple.STRING);

  public static final Column SOURCE_TIMESTAMP = Column.of("_source_timestamp", Simple.TIMESTAMPTZ);

  /** The table that a change is of, and the name of its connector; null if the record has none. */
  public static final Column SOURCE_TABLE = Column.of("_source_table", Simple.STRING);

  public static final Column SOURCE_NAME = Column.of("_source_name", Simple.STRING);

  /**
   * In a rollup's events: a hash that every copy of one change has. In a snapshot row whose Kafka
   * key is absent or may be private, an {@code @} and its place in Kafka follow. Null if the record
   * names no table.
   */
  public static final Column SOURCE_CHANGE = Column.of("_source_change", Simple.STRING);

  /**
   * In a history's changes: {@code set}, {@code delete}, or {@code snapshot} for values that were
   * read.
   */
  public static final Column CHANGE = Column.of("_change", Simple.STRING);

  /** In a history's changes: when the change took effect. */
  public static final Column CHANGED_AT = Column.of("_changed_at", Simple.TIMESTAMPTZ);

  /** What every change of a history says of itself, in row order. */
  public static final List<Column> HISTORY = List.of(CHANGE, CHANGED_AT);

  /** What every row of a change log says of its change, in row order. */
  public static final List<Column> CHANGE_LOG =
      List.of(SOURCE_OP, SOURCE_POSITION, SOURCE_TIMESTAMP, SOURCE_TABLE, SOURCE_NAME);

  /** What every row says of its record, in row order. */
  public static final List<Column> KAFKA = List.of(TOPIC, PARTITION, OFFSET, EPOCH, TIMESTAMP);

  /** The columns that end every version, which makes the order of versions total. */
  public static final List<String> TIE_BREAKERS =
      List.of(EPOCH.name(), OFFSET.name(), PARTITION.name(), TOPIC.name());

  private SystemColumns() {}
}
