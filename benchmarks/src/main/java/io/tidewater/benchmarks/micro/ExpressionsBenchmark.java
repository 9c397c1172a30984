package io.tidewater.benchmarks.micro;

import io.tidewater.jobs.decoding.PipelineFormats;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.yaml.PipelineFile;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.RecordFormat;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.Blackhole;

/** Decodes JSON records as a pipeline file says, with and without its expressions. */
@State(Scope.Thread)
public class ExpressionsBenchmark {
  @Param({"upsert", "expressions"})
  public String pipeline = "";

  private RecordFormat.Decoder decoder = UpsertSample.FORMAT.newDecoder();
  private List<KafkaRecord> records = List.of();

  @Setup
  public void readPipeline() {
    records = UpsertSample.records("");
    // Nothing connects to any of these.
    Map<String, String> variables =
        Map.of(
            "TOPIC",
            records.get(0).topic(),
            "BROKERS",
            "127.0.0.1:9092",
            "CATALOG_URI",
            "jdbc:sqlite::memory:",
            "WAREHOUSE",
            "unused");
    Pipeline read =
        PipelineFile.read(Path.of("benchmarks", "pipelines", pipeline + ".yaml"), variables)
            .pipeline();
    decoder = PipelineFormats.input(read, read.target().rows()).newDecoder();
  }

  @Benchmark
  @OperationsPerInvocation(UpsertSample.EVENTS)
  public void decode(Blackhole rows) {
    for (KafkaRecord record : records) {
      Decoded decoded = decoder.decode(record);
      if (decoded instanceof Decoded.Dead dead) {
        throw new IllegalStateException(dead.reason());
      }
      rows.consume(decoded);
    }
  }
}
