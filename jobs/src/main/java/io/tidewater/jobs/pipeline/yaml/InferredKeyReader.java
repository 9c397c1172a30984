package io.tidewater.jobs.pipeline.yaml;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.Pipeline.ColumnOrigin;
import io.tidewater.jobs.pipeline.yaml.columns.Columns;
import io.tidewater.jobs.pipeline.yaml.values.Option;
import io.tidewater.jobs.pipeline.yaml.values.Options;
import io.tidewater.jobs.pipeline.yaml.values.Value;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.RecordPart;
import io.tidewater.operators.decode.RowShape;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/** Gives a change log's upsert or history the key of its Kafka keys, if the file names none. */
record InferredKeyReader(Options options, Pipeline.Format format) {

  /** The fields are empty until they are known. */
  ColumnOrigin origin(JobBlock job, List<String> fields) {
    if (!isLeftOut(job)) {
      return ColumnOrigin.FILE;
    }
    return fields.isEmpty() ? ColumnOrigin.AWAITED : ColumnOrigin.INFERRED;
  }

  boolean isLeftOut(JobBlock job) {
    return format.isChangeLog()
        && job.changesKeys()
        && options.stated(keyOf(job)).isEmpty()
        // Text has no fields.
        && options.choice(Option.KEY_FORMAT, RowShape.KeyFormat.class).orElse(null)
            != RowShape.KeyFormat.STRING;
  }

  /** The columns that read these fields, as if the file had named them. */
  List<Value> items(JobBlock job, List<String> fields, Columns columns) {
    Option option = keyOf(job);
    List<Value> items = new ArrayList<>();
    for (String field : fields) {
      Optional<Column> column =
          reading(columns, field::equals).or(() -> reading(columns, field::equalsIgnoreCase));
      Value item = options.implied(option, column.map(Column::name).orElse(field));
      if (column.isPresent()) {
        items.add(item);
      } else {
        item.reject(
            "is left out, and no column reads the key's field " + Value.quote(field),
            "give that field a column and do not drop it, or name other columns in "
                + option.path());
      }
    }
    return items;
  }

  private static Optional<Column> reading(Columns columns, Predicate<String> field) {
    return columns.all().stream()
        .filter(
            column ->
                column.part() == RecordPart.VALUE
                    && column.from().size() == 1
                    && field.test(column.from().get(0)))
        .findFirst();
  }

  private static Option keyOf(JobBlock job) {
    return job.keepsEveryChange() ? Option.HISTORY_KEY : Option.KEY;
  }
}
