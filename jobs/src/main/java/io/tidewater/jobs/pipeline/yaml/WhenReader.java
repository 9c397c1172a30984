package io.tidewater.jobs.pipeline.yaml;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.SourceEnvelope;
import io.tidewater.jobs.pipeline.Target;
import io.tidewater.jobs.pipeline.yaml.columns.FieldPath;
import io.tidewater.jobs.pipeline.yaml.values.Option;
import io.tidewater.jobs.pipeline.yaml.values.Options;
import io.tidewater.jobs.pipeline.yaml.values.Value;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.format.internal.envelope.EnvelopeLayout;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Reads which records a table takes. */
public record WhenReader(Options options, Pipeline.Format format) {

  List<Target.Match> read(RowShape rows) {
    if (options.stated(Option.WHEN).isEmpty()) {
      return List.of();
    }
    Optional<Value> field = options.require(Option.WHEN_FIELD);
    List<String> path = field.map(FieldPath::read).orElse(List.of());
    Optional<String> text =
        options
            .require(Option.WHEN_EQUALS)
            .flatMap(value -> value.text(Option.WHEN_EQUALS.example()));
    if (path.isEmpty() || text.isEmpty()) {
      return List.of();
    }
    if (!canRoute(format, path)) {
      field
          .orElseThrow()
          .reject(
              "may differ between the changes of one row, so the table would miss updates and deletes",
              "use " + steadyFields(format) + "; to filter by a column, use where");
    } else if (!format.isChangeLog()
        && rows.privacy().dropped().stream().anyMatch(dropped -> isWithin(path, dropped))) {
      field
          .orElseThrow()
          .reject(
              "is in privacy.drop, so a record in a side topic would no longer match",
              "choose the records by another field");
    }
    return List.of(new Target.Match(path, text.get(), false));
  }

  /** Whether this field may decide which table a record of this format goes to. */
  public static boolean canRoute(Pipeline.Format format, List<String> path) {
    return !format.isChangeLog()
        || EnvelopeLayout.of(format.envelope().tool()).names().contains(path);
  }

  /** The field with the table's name, in a format that is a change log. */
  public static String tableField(Pipeline.Format format) {
    return String.join(".", EnvelopeLayout.of(format.envelope().tool()).names().get(0));
  }

  private static String steadyFields(Pipeline.Format format) {
    return format.envelope() == SourceEnvelope.DEBEZIUM
        ? "source.table, source.schema, source.db or source.name"
        : EnvelopeLayout.of(format.envelope().tool()).names().stream()
            .map(path -> String.join(".", path))
            .collect(Collectors.joining(" or "));
  }

  private static boolean isWithin(List<String> path, List<String> outer) {
    return outer.size() <= path.size()
        && IntStream.range(0, outer.size())
            .allMatch(i -> outer.get(i).equalsIgnoreCase(path.get(i)));
  }
}
