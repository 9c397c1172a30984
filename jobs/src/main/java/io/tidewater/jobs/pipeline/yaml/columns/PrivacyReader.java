package io.tidewater.jobs.pipeline.yaml.columns;

import io.tidewater.jobs.pipeline.Connections;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.yaml.columns.Columns.Reference;
import io.tidewater.jobs.pipeline.yaml.connections.HashSecret;
import io.tidewater.jobs.pipeline.yaml.values.Option;
import io.tidewater.jobs.pipeline.yaml.values.Options;
import io.tidewater.jobs.pipeline.yaml.values.Spelling;
import io.tidewater.jobs.pipeline.yaml.values.Value;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.Privacy;
import io.tidewater.operators.decode.RecordPart;
import io.tidewater.operators.decode.RowShape;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Reads the block {@code privacy}, and makes sure that no column gets around it. */
public final class PrivacyReader {

  private final Options options;
  private final List<PrivateField> written;

  public PrivacyReader(Options options) {
    this.options = options;
    this.written =
        options.items(Option.DROP).stream()
            .map(item -> new PrivateField(item, FieldPath.read(item)))
            .filter(field -> !field.path().isEmpty())
            .toList();
  }

  /** The columns of the input's schema, less the dropped fields. */
  public List<Column> withoutDropped(List<Column> inferred) {
    List<Column> kept = inferred;
    for (PrivateField field : written) {
      kept = kept.stream().flatMap(column -> field.removeFrom(column).stream()).toList();
    }
    return kept;
  }

  /** Drops and tokenises columns. */
  public Privacy applyTo(
      Columns columns, RowShape.KeyFormat keys, String secret, Connections connections) {
    List<PrivateField> dropped = written.stream().flatMap(field -> drop(field, columns)).toList();
    List<PrivateField> tokenized = tokenize(columns);
    for (Column column :
        Stream.concat(columns.all().stream(), columns.unstored().stream()).toList()) {
      if (column.options().tokenized()) {
        dropped.stream()
            .filter(field -> field.path().size() < column.from().size() && field.isReadBy(column))
            .forEach(
                field ->
                    field
                        .at()
                        .reject(
                            "drops a field that the tokenised column "
                                + Value.quote(column.name())
                                + " lies in",
                            "drop the other fields in it one by one"));
      } else {
        rejectReads(dropped, column, keys, "drop");
        rejectReads(tokenized, column, keys, "tokenize");
      }
    }
    List<Column> tokens =
        Stream.concat(columns.all().stream(), columns.unstored().stream())
            .filter(column -> column.options().tokenized())
            .toList();
    // A value may repeat what the key or a header has, and _extra must not keep that.
    Stream<List<String>> namesakes =
        tokens.stream().filter(column -> column.part() != RecordPart.VALUE).map(Column::namesake);
    List<List<String>> paths =
        Stream.concat(dropped.stream().map(PrivateField::path), namesakes)
            // A tokenised column takes its field, which then goes nowhere else.
            .filter(
                path ->
                    tokenized.stream()
                        .noneMatch(
                            field ->
                                field.isAt(path)
                                    && tokens.stream()
                                        .anyMatch(column -> field.isAt(column.from()))))
            // A producer may flatten the path into one name.
            .flatMap(path -> Stream.of(path, List.of(String.join(".", path))))
            .distinct()
            .toList();
    if (tokenized.isEmpty()) {
      return new Privacy(paths, "");
    }
    adviseIfMissing(secret);
    return new Privacy(paths, connections::secret);
  }

  private static Stream<PrivateField> drop(PrivateField field, Columns columns) {
    String name = String.join(".", field.path());
    Column column = columns.get(name).orElse(null);
    if (column != null || field.path().size() == 1) {
      columns.drop(name);
    }
    if (column == null && field.path().size() == 1) {
      adviseOnSpelling(field.at(), name, columns);
    }
    return column == null ? Stream.of(field) : PrivateField.of(field.at(), column);
  }

  // Any field may be dropped, so a slip would otherwise go unnoticed.
  private static void adviseOnSpelling(Value at, String name, Columns columns) {
    Spelling.closest(name, columns.all().stream().map(Column::name).toList())
        .ifPresent(
            near ->
                at.advise(
                    "privacy.drop: " + at.quoted() + " is not a column",
                    Spelling.didYouMean(near)));
  }

  private List<PrivateField> tokenize(Columns columns) {
    List<PrivateField> fields = new ArrayList<>();
    for (Reference found : columns.findAll(options.items(Option.TOKENIZE), Option.TOKENIZE)) {
      ColumnType type = found.column().type();
      if (columns.isImplicit(found.name())) {
        found.at().rejectText("is a column that Tidewater adds", "name one of your columns");
      } else if (type.isNested()) {
        found.rejectType(
            "which cannot be tokenised", "lift a field out of it with from:, and name that");
      } else if (type != Simple.STRING && columns.origin() == Pipeline.ColumnOrigin.FILE) {
        found.rejectType("but a token is a string", "make the column a string");
      } else {
        columns.tokenize(found.name());
        PrivateField.of(found.at(), found.column()).forEach(fields::add);
      }
    }
    return fields;
  }

  private static void rejectReads(
      List<PrivateField> fields, Column column, RowShape.KeyFormat keys, String option) {
    // Keys and headers repeat the value's fields. Only text is no object that could hold any.
    List<String> path = RecordPart.within(column.from());
    Column inValue =
        path.isEmpty() && keys == RowShape.KeyFormat.STRING
            ? column
            : new Column(column.name(), column.type(), path);
    Set<Value> reported = new HashSet<>();
    for (PrivateField field : fields) {
      boolean isOfValue = RecordPart.of(field.path()) == RecordPart.VALUE;
      // Nothing is left out of a key, and a side topic could not keep the rest of JSON in a string.
      boolean isFiltered = column.part() == RecordPart.VALUE && column.options().format() == null;
      Column reader = isOfValue ? inValue : column;
      if ((isFiltered ? field.isReadOutsideVariantsBy(reader) : field.isReadBy(reader))
          && reported.add(field.at())) {
        field
            .at()
            .reject(
                "names the field "
                    + field.at().part(RecordPart.describe(field.path())).quoted()
                    + ", which the column "
                    + Value.quote(column.name())
                    + " would read in clear",
                column.type().isNested()
                    ? "give that column a type that cannot hold the field, or add the column to privacy.drop"
                    : "remove that column, or add it to privacy." + option);
      }
    }
  }

  private void adviseIfMissing(String secret) {
    if (secret.isEmpty()) {
      options
          .stated(Option.TOKENIZE)
          .orElseThrow()
          .advise(
              "privacy.tokenize needs the environment variable "
                  + HashSecret.VARIABLE
                  + ", which is not set",
              "set it wherever the pipeline runs, to a long random text that never changes");
    }
  }
}
