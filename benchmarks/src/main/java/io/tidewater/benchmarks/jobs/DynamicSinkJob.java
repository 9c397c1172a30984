package io.tidewater.benchmarks.jobs;

import io.tidewater.sinks.catalog.Catalogs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.formats.common.TimestampFormat;
import org.apache.flink.formats.json.JsonParserRowDataDeserializationSchema;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.Collector;
import org.apache.iceberg.DistributionMode;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.flink.CatalogLoader;
import org.apache.iceberg.flink.FlinkSchemaUtil;
import org.apache.iceberg.flink.sink.dynamic.DynamicIcebergSink;
import org.apache.iceberg.flink.sink.dynamic.DynamicRecord;
import org.apache.iceberg.flink.sink.dynamic.DynamicRecordGenerator;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/**
 * Upserts the topic of each shop into its table, with Flink's Kafka source and JSON format and
 * Iceberg's dynamic sink. It takes a shop whose table has the columns, and the time to read from.
 */
public final class DynamicSinkJob {
  private DynamicSinkJob() {}

  public static void main(String[] arguments) throws Exception {
    Path folder = Path.of("").toAbsolutePath();
    Map<String, String> catalog = Settings.catalog(folder);
    Schema columns;
    try (var open = Catalogs.open(catalog)) {
      columns =
          open.catalog().loadTable(TableIdentifier.parse(Settings.tableOf(arguments[0]))).schema();
    }
    String prefix = Objects.requireNonNull(System.getenv("TOPIC")) + ".";
    KafkaSource<Tuple2<String, RowData>> source =
        KafkaSource.<Tuple2<String, RowData>>builder()
            .setBootstrapServers(System.getenv("BROKERS"))
            .setTopicPattern(Pattern.compile(Pattern.quote(prefix) + ".+"))
            .setStartingOffsets(OffsetsInitializer.timestamp(Long.parseLong(arguments[1])))
            .setBounded(OffsetsInitializer.latest())
            .setProperty("max.poll.records", "2000")
            .setProperty("receive.buffer.bytes", "-1")
            .setProperty("interceptor.classes", FirstFetch.class.getName())
            .setDeserializer(new TopicAndRow(FlinkSchemaUtil.convert(columns)))
            .build();
    var flink = StreamExecutionEnvironment.createLocalEnvironment(Settings.flink(folder));
    flink.getConfig().enableObjectReuse();
    DynamicIcebergSink.forInput(flink.fromSource(source, WatermarkStrategy.noWatermarks(), "Kafka"))
        .generator(new ToTableOfShop(prefix, columns))
        .catalogLoader(new Loader(catalog))
        .writeParallelism(Settings.PARALLELISM)
        .append();
    flink.execute();
    System.exit(0);
  }

  private static final class TopicAndRow
      implements KafkaRecordDeserializationSchema<Tuple2<String, RowData>> {
    private static final long serialVersionUID = 1L;
    private final DeserializationSchema<RowData> json;

    TopicAndRow(RowType type) {
      json =
          new JsonParserRowDataDeserializationSchema(
              type, InternalTypeInfo.of(type), false, false, TimestampFormat.ISO_8601);
    }

    @Override
    public void open(DeserializationSchema.InitializationContext context) throws Exception {
      json.open(context);
    }

    @Override
    public void deserialize(
        ConsumerRecord<byte[], byte[]> record, Collector<Tuple2<String, RowData>> out)
        throws IOException {
      out.collect(Tuple2.of(record.topic(), json.deserialize(record.value())));
    }

    @Override
    public TypeInformation<Tuple2<String, RowData>> getProducedType() {
      return Types.TUPLE(Types.STRING, json.getProducedType());
    }
  }

  private static final class ToTableOfShop
      implements DynamicRecordGenerator<Tuple2<String, RowData>> {
    private static final long serialVersionUID = 1L;
    private final String prefix;
    private final Schema columns;
    private final Set<String> key;
    private final Map<String, TableIdentifier> tables = new HashMap<>();

    ToTableOfShop(String prefix, Schema columns) {
      this.prefix = prefix;
      this.columns = columns;
      this.key = new HashSet<>(columns.identifierFieldNames());
    }

    @Override
    public void generate(Tuple2<String, RowData> order, Collector<DynamicRecord> out) {
      TableIdentifier table =
          tables.computeIfAbsent(
              order.f0,
              topic -> TableIdentifier.parse(Settings.tableOf(topic.substring(prefix.length()))));
      var record =
          new DynamicRecord(
              table,
              SnapshotRef.MAIN_BRANCH,
              columns,
              order.f1,
              PartitionSpec.unpartitioned(),
              DistributionMode.HASH,
              Settings.PARALLELISM);
      record.setUpsertMode(true);
      record.setEqualityFields(key);
      out.collect(record);
    }
  }

  private record Loader(Map<String, String> properties) implements CatalogLoader {
    @Override
    public Catalog loadCatalog() {
      return Catalogs.open(properties).catalog();
    }

    @Override
    public CatalogLoader clone() {
      return new Loader(properties);
    }
  }
}
