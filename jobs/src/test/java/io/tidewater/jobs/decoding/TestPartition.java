package io.tidewater.jobs.decoding;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.jobs.pipeline.yaml.PipelineFile;
import io.tidewater.jobs.pipeline.yaml.PipelineTexts;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.flink.FlinkSchemaUtil;
import org.apache.iceberg.types.Types;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/** Sends one partition's records to a pipeline's decoder. Single quotes stand for double ones. */
final class TestPartition {
  private final SampleDecoder decoder;
  private long offset;

  TestPartition(Path directory, String... blocks) {
    decoder =
        new SampleDecoder(
            PipelineFile.read(
                PipelineTexts.write(directory, PipelineTexts.with(blocks)),
                Map.of("TIDEWATER_SECRET", "a secret that is long enough")));
  }

  /** Leaves out an offset, as compaction does. */
  void skip() {
    offset++;
  }

  /** What becomes of the next record: a row's own values, or the reason why there is no row. */
  String send(@Nullable String key, @Nullable String value, String... headers) {
    Decoded decoded = decoder.decode(record(offset++, key, value, headers));
    if (decoded instanceof Decoded.Row row) {
      StringJoiner text = new StringJoiner(" ").add(row.row().getRowKind().shortString());
      List<Types.NestedField> columns = decoder.schemaOf(row).columns();
      for (int i = 0; i < columns.size(); i++) {
        Object held =
            RowData.createFieldGetter(FlinkSchemaUtil.convert(columns.get(i).type()), i)
                .getFieldOrNull(row.row());
        if (held != null && !columns.get(i).name().matches("_(kafka|source|change).*")) {
          text.add(
              columns.get(i).name()
                  + "="
                  + (held instanceof byte[] raw ? Arrays.toString(raw) : held));
        }
      }
      if (!row.absent().isEmpty()) {
        text.add("absent=" + row.absent().stream().map(i -> columns.get(i).name()).toList());
      }
      return text.toString().replace('"', '\'');
    }
    return decoded instanceof Decoded.Ignored ignored ? ignored.reason() : decoded.toString();
  }

  /** Each header is name=text, or only a name for a null. */
  static KafkaRecord record(
      long offset, @Nullable String key, @Nullable String value, String... headers) {
    return new KafkaRecord(
        "orders",
        0,
        offset,
        0,
        1_700_000_000_000L,
        bytes(key),
        bytes(value),
        null,
        Stream.of(headers)
            .map(header -> header.split("=", 2))
            .<Header>map(
                parts -> new RecordHeader(parts[0], bytes(parts.length > 1 ? parts[1] : null)))
            .toList());
  }

  /** A change as Debezium's MySQL connector writes it. */
  static String change(String op, String table, int position, String row) {
    return "{'%s':%s,'source':{'connector':'mysql','name':'shop','ts_ms':1700000000000,'db':'db','table':'%s','file':'bin.000001','pos':%d,'row':0},'op':'%s'}"
        .formatted(op.equals("d") ? "before" : "after", row, table, position, op);
  }

  /** The same in Kafka Connect's wrapper, for a row of these fields, each as name:type. */
  static String withSchema(String change, String... fields) {
    String row = struct(fields);
    String source =
        struct(
            "connector:string",
            "name:string",
            "ts_ms:int64",
            "db:string",
            "table:string",
            "file:string",
            "pos:int64",
            "row:int32");
    return "{'schema':{'type':'struct','fields':[{%s,'field':'before'},{%s,'field':'after'},{%s,'field':'source'},{'type':'string','field':'op'}]},'payload':%s}"
        .formatted(row, row, source, change);
  }

  static String struct(String... fields) {
    return Stream.of(fields)
        .map(field -> field.replaceFirst("(.*):(.*)", "{'field':'$1','type':'$2','optional':true}"))
        .collect(Collectors.joining(",", "'type':'struct','optional':true,'fields':[", "]"));
  }

  private static byte @Nullable [] bytes(@Nullable String text) {
    return text == null ? null : text.replace('\'', '"').getBytes(UTF_8);
  }
}
