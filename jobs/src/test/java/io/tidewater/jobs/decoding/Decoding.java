package io.tidewater.jobs.decoding;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.jobs.pipeline.yaml.PipelineFile;
import io.tidewater.jobs.table.columns.StoredTypes;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.FlinkTypes;
import io.tidewater.operators.decode.KafkaRecord;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

/** Decodes records as an upsert by {@code id} does. Single quotes stand for double ones. */
final class Decoding {
  private final SampleDecoder preview;

  Decoding(Path directory, String format, String... lines) throws IOException {
    String file =
        """
        name: orders
        job: upsert
        source: {topics: [orders], format: %s}
        upsert: {key: id}
        """
                .formatted(format)
            + (Stream.of(lines).anyMatch(line -> line.startsWith("table:"))
                ? ""
                : "table: {name: shop.orders, format-version: 2}\n")
            + String.join("\n", lines);
    preview =
        new SampleDecoder(
            PipelineFile.read(
                Files.writeString(directory.resolve("pipeline.yaml"), file),
                Map.of("TIDEWATER_SECRET", "a secret that is long enough")));
  }

  /** The row's values that are not null, without those that say where it is from. */
  String row(String record) {
    Decoded decoded = decode(record);
    assertThat(decoded).isInstanceOf(Decoded.Row.class);
    Decoded.Row row = (Decoded.Row) decoded;
    RowType type =
        FlinkTypes.rowType(
            StoredTypes.readable(preview.schemaOf(row)).fields().stream()
                .map(field -> Column.of(field.name(), field.type()))
                .toList());
    return fields(type, row.row()).replace('"', '\'') + (row.hasMisfit() ? " (counted)" : "");
  }

  String reason(String record) {
    Decoded decoded = decode(record);
    assertThat(decoded).isInstanceOf(Decoded.Dead.class);
    return ((Decoded.Dead) decoded).reason();
  }

  Decoded decode(String record) {
    return preview.decode(
        new KafkaRecord(
            "orders",
            0,
            0,
            0,
            System.currentTimeMillis(),
            null,
            record.replace('\'', '"').getBytes(UTF_8)));
  }

  private static String fields(RowType type, RowData row) {
    return IntStream.range(0, row.getArity())
        .filter(i -> !row.isNullAt(i) && !type.getFieldNames().get(i).matches("_(kafka|source).*"))
        .mapToObj(
            i -> {
              LogicalType field = type.getTypeAt(i);
              return type.getFieldNames().get(i)
                  + "="
                  + text(field, RowData.createFieldGetter(field, i).getFieldOrNull(row));
            })
        .collect(joining(" "));
  }

  private static String text(LogicalType type, Object value) {
    if (value instanceof ArrayData array) {
      LogicalType element = ((ArrayType) type).getElementType();
      return IntStream.range(0, array.size())
          .mapToObj(
              i -> text(element, ArrayData.createElementGetter(element).getElementOrNull(array, i)))
          .toList()
          .toString();
    }
    return value instanceof RowData row
        ? "(" + fields((RowType) type, row) + ")"
        : String.valueOf(value);
  }
}
