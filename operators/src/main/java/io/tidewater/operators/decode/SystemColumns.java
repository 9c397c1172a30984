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

  /** What every row says of its record, in row order. */
  public static final List<Column> KAFKA = List.of(TOPIC, PARTITION, OFFSET, EPOCH, TIMESTAMP);

  /** The columns that end every version, which makes the order of versions total. */
  public static final List<String> TIE_BREAKERS =
      List.of(EPOCH.name(), OFFSET.name(), PARTITION.name(), TOPIC.name());

  private SystemColumns() {}
}
