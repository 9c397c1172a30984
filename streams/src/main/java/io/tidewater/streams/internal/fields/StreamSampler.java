package io.tidewater.streams.internal.fields;

import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.operators.decode.SystemColumns;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.flink.types.RowKind;

/**
 * Sees which columns a stream's records have.
 *
 * @param partial decodes records as partial updates
 * @param stepped does the same, and applies the stream's steps
 * @param mapped the columns that a function computes
 */
public record StreamSampler(RecordFormat partial, RecordFormat stepped, Set<String> mapped)
    implements SameFieldsRule.Sampler {
  @Override
  public TopicFields fieldsOf(List<KafkaRecord> records) {
    RecordFormat.Decoder inputs = partial.newDecoder();
    RecordFormat.Decoder outputs = stepped.newDecoder();
    List<String> names = stepped.rowType().getFieldNames();
    TopicFields fields = new TopicFields();
    for (KafkaRecord record : records) {
      Decoded decoded = outputs.decode(record);
      if (decoded instanceof Decoded.Wait wait) {
        throw new UncheckedIOException(new IOException(wait.reason()));
      }
      boolean lacksInputs =
          !mapped.isEmpty()
              && inputs.decode(record).rows().stream().anyMatch(row -> !row.absent().isEmpty());
      decoded.rows().stream()
          .filter(row -> row.row().getRowKind() != RowKind.DELETE)
          .forEach(row -> add(row, names, lacksInputs, fields));
    }
    return fields;
  }

  /** Nobody knows what a function reads, so its null may be for want of any field. */
  private void add(Decoded.Row row, List<String> names, boolean lacksInputs, TopicFields fields) {
    List<String> carried = new ArrayList<>();
    List<String> withValue = new ArrayList<>();
    for (int position = 0; position < names.size(); position++) {
      String name = names.get(position);
      boolean isNull = row.row().isNullAt(position);
      boolean isAbsent =
          mapped.contains(name) ? isNull && lacksInputs : row.absent().contains(position);
      if (!isAbsent && !name.equals(SystemColumns.EXTRA.name())) {
        carried.add(name);
        if (!isNull) {
          withValue.add(name);
        }
      }
    }
    fields.add(carried, withValue);
  }
}
