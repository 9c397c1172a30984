import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.SimpleStringSchema;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.Collector;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.flink.CatalogLoader;
import org.apache.iceberg.flink.FlinkSchemaUtil;
import org.apache.iceberg.flink.TableLoader;
import org.apache.iceberg.flink.sink.FlinkSink;

/**
 * Flink's Kafka source and Iceberg's sink, with nothing of Tidewater's. The arguments are the
 * brokers, the topic, whether to upsert, and the catalog's properties as JSON.
 */
public final class StockOrders {
  private static final ObjectMapper JSON = new ObjectMapper();

  public static void main(String[] args) throws Exception {
    String topic = args[1];
    boolean upsert = Boolean.parseBoolean(args[2]);
    Map<String, String> catalog = new HashMap<>();
    JSON.readTree(args[3]).forEachEntry((key, value) -> catalog.put(key, value.asText()));
    var source =
        KafkaSource.<String>builder()
            .setBootstrapServers(args[0])
            .setTopics(topic)
            .setGroupId("stock-" + topic)
            .setValueOnlyDeserializer(new SimpleStringSchema())
            .build();
    TableLoader table =
        TableLoader.fromCatalog(
            CatalogLoader.rest("lake", new Configuration(false), catalog),
            TableIdentifier.of("shop", topic));
    table.open();
    var environment = StreamExecutionEnvironment.getExecutionEnvironment();
    environment.enableCheckpointing(2000);
    FlinkSink.forRowData(
            environment
                .fromSource(source, WatermarkStrategy.noWatermarks(), "Kafka")
                .uid("source")
                .<RowData>flatMap(
                    (value, rows) -> decode(JSON.readTree(value), upsert, rows),
                    InternalTypeInfo.of(FlinkSchemaUtil.convert(table.loadTable().schema()))))
        .tableLoader(table)
        .upsert(upsert)
        .uidPrefix("sink")
        .append();
    environment.execute("stock-" + topic);
  }

  private static void decode(JsonNode order, boolean upsert, Collector<RowData> rows) {
    if (order.get("amount").isNumber()) {
      String status = order.get("status").asText();
      rows.collect(
          GenericRowData.ofKind(
              upsert && status.equals("cancelled") ? RowKind.DELETE : RowKind.INSERT,
              StringData.fromString(order.get("order_id").asText()),
              order.get("revision").asLong(),
              StringData.fromString(status),
              DecimalData.fromBigDecimal(order.get("amount").decimalValue(), 12, 2),
              TimestampData.fromInstant(Instant.parse(order.get("updated_at").asText()))));
    }
  }
}
