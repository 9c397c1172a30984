package io.tidewater.benchmarks.micro;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.benchmarks.events.Orders;
import io.tidewater.benchmarks.events.Orders.Disorder;
import io.tidewater.operators.decode.ColumnType.Decimal;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.json.JsonFormat;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.apache.flink.table.data.RowData;

/** The first events of the {@code upsert} benchmark, and the columns of its pipeline file. */
final class UpsertSample {
  static final int EVENTS = 100_000;

  static final RecordFormat FORMAT =
      new JsonFormat(
          RowShape.builder()
              .column("order_id", Simple.STRING)
              .column("revision", Simple.LONG)
              .column("customer_id", Simple.LONG)
              .column("status", Simple.STRING)
              .column("city", Simple.STRING)
              .column("sku", Simple.STRING)
              .column("quantity", Simple.INT)
              .column("amount", new Decimal(12, 2))
              .column("created_at", Simple.TIMESTAMPTZ)
              .column("updated_at", Simple.TIMESTAMPTZ)
              .unknownFields(RowShape.UnknownFields.KEEP)
              .eventTime("updated_at")
              .key("order_id")
              .orderBy("revision")
              .build());

  private static final int PARTITIONS = 4;

  private UpsertSample() {}

  /** The Kafka records, with this text before each value. */
  static List<KafkaRecord> records(String prefix) {
    return records(
        (orders, event) -> (prefix + orders.json(event, orders.row(event))).getBytes(UTF_8));
  }

  /** The Kafka records, with these values. */
  static List<KafkaRecord> records(BiFunction<Orders, Integer, byte[]> values) {
    Orders orders = new Orders(1_000_000, 30, Disorder.OVERTAKEN);
    String topic = orders.topic();
    long now = System.currentTimeMillis();
    return IntStream.range(0, EVENTS)
        .mapToObj(
            event ->
                new KafkaRecord(
                    topic,
                    event % PARTITIONS,
                    event / PARTITIONS,
                    0,
                    now + event / 100,
                    null,
                    values.apply(orders, event)))
        .toList();
  }

  /** Fails unless the record gives a row, so that no benchmark times dead letters. */
  static RowData decode(RecordFormat.Decoder decoder, KafkaRecord record) {
    return ((Decoded.Row) decoder.decode(record)).row();
  }
}
