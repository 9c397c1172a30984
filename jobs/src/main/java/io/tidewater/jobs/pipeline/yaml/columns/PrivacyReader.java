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
import java.util.ArrayList;
import java.util.List;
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
  public Privacy applyTo(Columns columns, String secret, Connections connections) {
    List<PrivateField> dropped = written.stream().map(field -> drop(field, columns)).toList();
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
        rejectReads(dropped, column, "drop");
        rejectReads(tokenized, column, "tokenize");
      }
    }
    List<List<String>> paths =
        dropped.stream()
            .map(PrivateField::path)
            // A tokenised column takes its field, which then goes nowhere else.
            .filter(path -> tokenized.stream().noneMatch(field -> field.isAt(path)))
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

  private static PrivateField drop(PrivateField field, Columns columns) {
    String name = String.join(".", field.path());
    Column column = columns.get(name).orElse(null);
    if (column != null || field.path().size() == 1) {
      columns.drop(name);
    }
    if (column == null && field.path().size() == 1) {
      adviseOnSpelling(field.at(), name, columns);
    }
    return column == null ? field : new PrivateField(field.at(), column.from());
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
        fields.add(new PrivateField(found.at(), found.column().from()));
      }
    }
    return fields;
  }

  private static void rejectReads(List<PrivateField> fields, Column column, String option) {
    for (PrivateField field : fields) {
      if (field.isReadBy(column)) {
        field
            .at()
            .reject(
                "names the field "
                    + field.at().part(String.join(".", field.path())).quoted()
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
