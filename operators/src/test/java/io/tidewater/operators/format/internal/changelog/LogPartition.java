package io.tidewater.operators.format.internal.changelog;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.operators.connect.ConnectJson;
import io.tidewater.operators.decode.ChangeLog;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.PartitionMemory;
import io.tidewater.operators.decode.Privacy;
import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.operators.input.InputFormat;
import io.tidewater.operators.json.JsonEncoding;
import io.tidewater.watermarks.FutureGuard;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * One partition of a change log, decoded as the source does it. Rows have {@code id}, {@code name}
 * and {@code n}. In records, single quotes stand for double ones.
 */
public final class LogPartition {
  /** When the records reach Kafka, unless a test says otherwise. */
  public static final long NOW = 1_772_445_600_000L;

  private final RowShape shape;
  private final int number;
  private RecordFormat.Decoder decoder;
  private Supplier<String> foremost = () -> "";
  private PartitionMemory memory = PartitionMemory.inTurn("", () -> foremost.get());
  private long offset;
  private KafkaRecord last = new KafkaRecord("log", 0, 0, 0, 0, null, null);

  public LogPartition(RowShape shape, int number) {
    this.shape = shape;
    this.number = number;
    this.decoder = newDecoder(shape);
  }

  /** Of an upsert by {@code id}. */
  public static LogPartition of(ChangeLog.Tool tool) {
    return new LogPartition(
        shape(tool, ChangeLog.Use.MIRROR, Column.of("id", ColumnType.Simple.LONG)), 0);
  }

  public static RowShape shape(ChangeLog.Tool tool, ChangeLog.Use use, Column key) {
    boolean isMirror = use == ChangeLog.Use.MIRROR;
    return new RowShape(
        List.of(
            key,
            Column.of("name", ColumnType.Simple.STRING),
            Column.of("n", ColumnType.Simple.LONG)),
        RowShape.UnknownFields.IGNORE,
        SystemColumns.SOURCE_TIMESTAMP.name(),
        isMirror ? List.of(key.name()) : List.of(),
        isMirror ? List.of(SystemColumns.SOURCE_POSITION.name()) : List.of(),
        Set.of(),
        isMirror ? new RowShape.Deletes(RowShape.KeyFormat.JSON, null) : null,
        Privacy.NONE,
        new ChangeLog(use, ChangeLog.OnTruncate.APPLY, List.of(), ChangeLog.UNAVAILABLE_VALUE)
            .writtenBy(tool));
  }

  public static RecordFormat.Decoder newDecoder(RowShape shape) {
    boolean isDebezium = shape.changeLog().tool() == ChangeLog.Tool.DEBEZIUM;
    return InputFormat.of(
            shape,
            new FutureGuard(Duration.ofHours(1)),
            isDebezium ? new ConnectJson() : new JsonEncoding())
        .withKeys(new ConnectJson())
        .newDecoder();
  }

  public Decoded decode(byte @Nullable [] key, byte @Nullable [] value, long sentAt) {
    last = new KafkaRecord("log", number, offset++, 0, sentAt, key, value, memory);
    Decoded decoded = decoder.decode(last);
    memory = memory.next();
    return decoded;
  }

  public Decoded decode(String value) {
    return decode(null, bytes(value), NOW);
  }

  /** What the record gives: its rows, or the reason why it has none. */
  public String send(String value) {
    return send(null, value);
  }

  public String send(@Nullable String key, @Nullable String value) {
    Decoded decoded = decode(bytes(key), bytes(value), NOW);
    if (decoded instanceof Decoded.Dead dead) {
      return "dead: " + dead.reason();
    } else if (decoded instanceof Decoded.Ignored ignored) {
      return ignored.reason();
    } else if (decoded instanceof Decoded.Truncate) {
      return "truncate";
    }
    return decoded.rows().stream().map(this::describe).collect(Collectors.joining("; "));
  }

  /** The last record, decoded again as repair or replay would. */
  public Decoded fromSideTopic() {
    return newDecoder(shape).decode(last.with(PartitionMemory.outOfTurn(last.memoryText())));
  }

  /** Goes on with only what the table's progress holds. */
  public void restart() {
    goOnFrom(memoryText());
  }

  public void goOnFrom(String text) {
    memory = PartitionMemory.inTurn(text, () -> foremost.get());
    decoder = newDecoder(shape);
  }

  /** Leaves out an offset, as compaction does. */
  public void skip() {
    offset++;
  }

  public void besides(Supplier<String> greatestMemory) {
    foremost = greatestMemory;
  }

  public String memoryText() {
    return memory.known().text();
  }

  public String text(Decoded.Row row, Column column) {
    return String.valueOf(
        ((GenericRowData) row.row()).getField(shape.rowColumns().indexOf(column)));
  }

  /** Of the record's last row. */
  public String position(Decoded decoded) {
    return text(decoded.rows().get(decoded.rows().size() - 1), SystemColumns.SOURCE_POSITION);
  }

  public String describe(Decoded.Row row) {
    String values =
        shape.columns().stream().map(column -> text(row, column)).collect(Collectors.joining(" "));
    return text(row, SystemColumns.SOURCE_OP)
        + " "
        + (row.row().getRowKind() == RowKind.DELETE ? text(row, shape.columns().get(0)) : values)
        + (row.unchanged().isEmpty() ? "" : " unchanged" + row.unchanged())
        + (row.absent().isEmpty() ? "" : " absent" + row.absent());
  }

  public static byte @Nullable [] bytes(@Nullable String text) {
    return text == null ? null : text.replace('\'', '"').getBytes(UTF_8);
  }
}
