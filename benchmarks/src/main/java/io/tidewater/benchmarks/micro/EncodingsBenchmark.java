package io.tidewater.benchmarks.micro;

import io.tidewater.benchmarks.events.OrderEncoding;
import io.tidewater.benchmarks.events.StandInRegistry;
import io.tidewater.jobs.decoding.PipelineFormats;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.yaml.PipelineFile;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.RecordFormat;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.Blackhole;

/** Decodes the events of {@code upsert} into rows from each encoding, as its pipeline file does. */
@State(Scope.Thread)
public class EncodingsBenchmark {
  @Param({"json", "avro", "protobuf"})
  public String format = "json";

  private RecordFormat.Decoder decoder = UpsertSample.FORMAT.newDecoder();
  private List<KafkaRecord> records = List.of();
  private @Nullable StandInRegistry registry;

  @Setup(Level.Trial)
  public void makeRecords() throws IOException {
    // Nothing connects to the brokers or the catalog.
    Map<String, String> variables =
        new HashMap<>(
            Map.of(
                "TOPIC",
                "orders",
                "BROKERS",
                "127.0.0.1:9092",
                "CATALOG_URI",
                "jdbc:sqlite::memory:",
                "WAREHOUSE",
                "unused",
                "FORMAT",
                format,
                "REGISTRY",
                ""));
    records = UpsertSample.records("");
    if (!format.equals("json")) {
      OrderEncoding encoding = OrderEncoding.valueOf(format.toUpperCase(Locale.ROOT));
      registry = new StandInRegistry(encoding);
      variables.put("REGISTRY", registry.url());
      records = UpsertSample.records((orders, event) -> encoding.value(orders.row(event)));
    }
    Pipeline pipeline =
        PipelineFile.read(Path.of("benchmarks/pipelines/encodings.yaml"), variables).pipeline();
    decoder = PipelineFormats.input(pipeline, pipeline.target().rows()).newDecoder();
  }

  @TearDown(Level.Trial)
  public void stopRegistry() {
    if (registry != null) {
      registry.close();
    }
  }

  @Benchmark
  @OperationsPerInvocation(UpsertSample.EVENTS)
  public void decode(Blackhole rows) {
    for (KafkaRecord record : records) {
      rows.consume(UpsertSample.decode(decoder, record));
    }
  }
}
