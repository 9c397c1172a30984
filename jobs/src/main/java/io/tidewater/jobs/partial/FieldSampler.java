package io.tidewater.jobs.partial;

import io.tidewater.jobs.decoding.PipelineFormats;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.protobuf.TableNumbers;
import io.tidewater.jobs.table.access.TableAccess;
import io.tidewater.jobs.table.columns.ExistingColumns;
import io.tidewater.jobs.table.columns.RowColumns;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.Computation;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.operators.format.internal.evolution.EvolutionRules;
import io.tidewater.operators.input.InputFormat;
import io.tidewater.streams.internal.fields.SameFieldsRule;
import io.tidewater.streams.internal.fields.TopicFields;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.types.RowKind;
import org.apache.iceberg.types.Types.NestedField;

/** Decodes a topic's records as partial updates, to see which columns they have. */
record FieldSampler(InputFormat input, RowColumns rows, EvolutionRules rules, TableAccess table)
    implements SameFieldsRule.Sampler {

  /** Only what a formula reads matters here, and it may not be made for records that lack that. */
  private record Unevaluated(String name, String text, List<String> reads)
      implements Computation.Formula {
    @Override
    public Computation.Evaluator open(List<Column> inputs, ColumnType result) {
      return values -> null;
    }
  }

  static FieldSampler of(Pipeline pipeline, RowColumns rows, TableAccess table) {
    RowShape shape = rows.shape();
    Computation computation = shape.computation();
    Set<String> needed =
        computation.withInputs(
            Stream.concat(shape.orderBy().stream(), Stream.of(shape.eventTime())).toList());
    List<Computation.Formula> formulas =
        computation.formulas().stream()
            .map(
                each ->
                    needed.contains(each.name())
                        ? each
                        : new Unevaluated(each.name(), each.text(), List.copyOf(each.reads())))
            .toList();
    RowShape partial =
        shape
            .computing(new Computation(null, formulas, computation.unstored()))
            .requiring(Set.of())
            .partial();
    boolean areChosen = pipeline.target().evolution().columns() == Pipeline.ColumnOrigin.FILE;
    return new FieldSampler(
        PipelineFormats.input(pipeline, partial, new TableNumbers(table).readOnly()),
        rows,
        new EvolutionRules(areChosen, Set.of(), true),
        table);
  }

  @Override
  public TopicFields fieldsOf(List<KafkaRecord> records) {
    return table.with(
        now -> {
          ExistingColumns columns = new ExistingColumns(now, rows);
          RecordFormat.Decoder decoder = input.evolving(columns, rules).newDecoder();
          TopicFields fields = new TopicFields();
          for (KafkaRecord record : records) {
            Decoded decoded = decoder.decode(record);
            if (decoded instanceof Decoded.Wait wait) {
              throw new UncheckedIOException(new IOException(wait.reason()));
            }
            decoded.rows().stream()
                .filter(row -> row.row().getRowKind() != RowKind.DELETE)
                .forEach(row -> add(row, columns.schemaOf(row).columns(), fields));
          }
          return fields;
        });
  }

  private void add(Decoded.Row row, List<NestedField> columns, TopicFields fields) {
    Set<Integer> absent = Set.copyOf(row.absent());
    List<String> carried = new ArrayList<>();
    List<String> withValue = new ArrayList<>();
    for (int position = 0; position < columns.size(); position++) {
      String name = columns.get(position).name();
      if (!absent.contains(position) && !name.equals(SystemColumns.EXTRA.name())) {
        carried.add(name);
        if (!row.row().isNullAt(position) || rows.shape().computation().computes(name)) {
          withValue.add(name);
        }
      }
    }
    fields.add(carried, withValue);
  }
}
