package io.tidewater.benchmarks.micro;

import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.RecordFormat;
import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.Blackhole;

/** Decodes JSON records into rows, through Tidewater's scanner or through Jackson alone. */
@State(Scope.Thread)
public class JsonBenchmark {
  /** What reads the text. */
  public enum Parser {
    SCANNER(""),
    /** The scanner gives up at a byte order mark, and the decoder then seldom tries it again. */
    JACKSON("\uFEFF");

    private final String prefix;

    Parser(String prefix) {
      this.prefix = prefix;
    }
  }

  @Param public Parser parser = Parser.SCANNER;

  private final RecordFormat.Decoder decoder = UpsertSample.FORMAT.newDecoder();
  private List<KafkaRecord> records = List.of();

  @Setup
  public void makeRecords() {
    records = UpsertSample.records(parser.prefix);
  }

  @Benchmark
  @OperationsPerInvocation(UpsertSample.EVENTS)
  public void decode(Blackhole rows) {
    for (KafkaRecord record : records) {
      rows.consume(UpsertSample.decode(decoder, record));
    }
  }
}
