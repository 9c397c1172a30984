package io.tidewater.jobs.pipeline.yaml.columns;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.Pipeline.ColumnOrigin;
import io.tidewater.jobs.pipeline.yaml.values.Option;
import io.tidewater.jobs.pipeline.yaml.values.Spelling;
import io.tidewater.jobs.pipeline.yaml.values.Value;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnOptions;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.RecordPart;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.streams.internal.table.IcebergTypes;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.types.Type;

/** The file's columns, and the look-up of the names by which other options refer to them. */
public final class Columns {
  public static final int MAX_COLUMNS = 10_000;

  private static final List<Column> CHANGE_LOG_AND_KAFKA =
      Stream.concat(SystemColumns.CHANGE_LOG.stream(), SystemColumns.KAFKA.stream()).toList();
  private static final Set<String> CHANGELOG_COLUMNS =
      Set.of(
          MetadataColumns.CHANGE_TYPE.name(),
          MetadataColumns.CHANGE_ORDINAL.name(),
          MetadataColumns.COMMIT_SNAPSHOT_ID.name());

  private final Set<String> declared = new LinkedHashSet<>();
  private final Map<String, Column> valid = new LinkedHashMap<>();
  private final Set<String> required = new HashSet<>();
  private final Set<String> dropped = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
  private final Set<String> tokenized = new HashSet<>();
  private final Set<String> unstored = new HashSet<>();
  private final Map<String, Value> expressions = new LinkedHashMap<>();
  private final List<Column> implicit;
  private final String kind;
  private final ColumnOrigin origin;

  private Columns(List<Column> implicit, String kind, ColumnOrigin origin) {
    this.implicit = implicit;
    this.kind = kind;
    this.origin = origin;
  }

  /**
   * A column, with the place that refers to it.
   *
   * @param typed false if the column is awaited, and a string stands in for it
   */
  public record Reference(Value at, Column column, boolean typed) {
    public String name() {
      return column.name();
    }

    public Type type() {
      return IcebergTypes.of(column.type());
    }

    public boolean isNested() {
      return column.type().isNested();
    }

    public boolean isKafkaColumn() {
      return SystemColumns.KAFKA.contains(column);
    }

    public void rejectType(String consequence, String suggestion) {
      at.rejectText("is of type " + IcebergTypes.name(type()) + ", " + consequence, suggestion);
    }
  }

  /** Tidewater's columns alone; until others are declared, no name is reported as unknown. */
  public static Columns ofInput(Pipeline.Format format, ColumnOrigin origin) {
    return new Columns(
        format.isChangeLog() ? CHANGE_LOG_AND_KAFKA : SystemColumns.KAFKA,
        origin == ColumnOrigin.INFERRED ? "a column of the input" : "a top-level column",
        origin);
  }

  /** Columns of which nothing is known, so that any name will do. */
  public static Columns unknown() {
    return new Columns(List.of(), "a column", ColumnOrigin.AWAITED);
  }

  /** The columns of this job's table. Of the {@code written} names, some may have had mistakes. */
  public static Columns ofOutput(Option job, List<Column> output, Set<String> written) {
    Columns columns =
        new Columns(List.of(), "a column of the " + job.key() + "'s table", ColumnOrigin.FILE);
    output.forEach(column -> columns.add(column, false));
    columns.declared.addAll(written);
    return columns;
  }

  public static boolean isReservedByIceberg(String name) {
    String lowerCase = name.toLowerCase(Locale.ROOT);
    return MetadataColumns.isMetadataColumn(lowerCase) || CHANGELOG_COLUMNS.contains(lowerCase);
  }

  /** Notes a name, whose column may yet turn out to have a mistake. */
  void declare(String name) {
    declared.add(name);
  }

  void add(Column column, boolean isRequired) {
    declare(column.name());
    valid.put(column.name(), column);
    if (isRequired) {
      required.add(column.name());
    }
  }

  /** Leaves out the column of this name, if there is one, and makes it a mistake to name it. */
  void drop(String name) {
    valid.remove(name);
    required.remove(name);
    dropped.add(name);
  }

  void tokenize(String name) {
    tokenized.add(name);
    valid.computeIfPresent(name, (same, column) -> tokenized(column));
  }

  /** Makes the columns that read the Kafka key read it in this format. */
  public void readKeysAs(RowShape.KeyFormat format) {
    valid.replaceAll(
        (name, column) ->
            column.part() == RecordPart.KEY
                ? new Column(
                    name,
                    column.type(),
                    RecordPart.inKey(format, RecordPart.within(column.from())),
                    column.options())
                : column);
  }

  void compute(String name, Value expression) {
    expressions.put(name, expression);
  }

  void leaveUnstored(String name) {
    unstored.add(name);
  }

  /** Those that rows have. */
  public List<Column> all() {
    return valid.values().stream().filter(column -> !unstored.contains(column.name())).toList();
  }

  /** Those that only expressions may read. */
  public List<Column> unstored() {
    return valid.values().stream().filter(column -> unstored.contains(column.name())).toList();
  }

  /** The {@code expr} of each computed column. */
  public Map<String, Value> expressions() {
    return Collections.unmodifiableMap(expressions);
  }

  /** Whether the column or field of this name is dropped or tokenized. */
  public boolean isPrivate(String name) {
    return tokenized.contains(name) || (dropped.contains(name) && !valid.containsKey(name));
  }

  Optional<Column> get(String name) {
    return Optional.ofNullable(valid.get(name));
  }

  public Set<String> required() {
    return Set.copyOf(required);
  }

  public ColumnOrigin origin() {
    return origin;
  }

  public Set<String> declared() {
    return new LinkedHashSet<>(declared);
  }

  public boolean isDeclared(String name) {
    return declared.contains(name);
  }

  /** Whether Tidewater adds a column of this name to every row. */
  public boolean isImplicit(String name) {
    return implicit.stream().anyMatch(column -> column.name().equals(name));
  }

  /** The column that a value names. One with a mistake is not reported again. */
  public Optional<Reference> find(Value value, Option option) {
    String name = value.text(option.example()).orElse(null);
    if (name == null) {
      return Optional.empty();
    }
    if (unstored.contains(name)) {
      value.rejectText(
          "has store: false, so only expressions can read it",
          "remove store: false from it, or name another column");
      return Optional.empty();
    }
    Optional<Column> column =
        get(name).or(() -> implicit.stream().filter(c -> c.name().equals(name)).findAny());
    if (column.isPresent()) {
      return Optional.of(new Reference(value, column.get(), true));
    }
    if (dropped.contains(name)) {
      value.rejectText(
          "is dropped by privacy.drop", "name another column, or do not drop this one");
    } else if (origin == ColumnOrigin.AWAITED) {
      Column standIn = Column.of(name, Simple.STRING);
      return Optional.of(
          new Reference(value, tokenized.contains(name) ? tokenized(standIn) : standIn, false));
    } else if (!declared.isEmpty() && !declared.contains(name)) {
      value.rejectText("is not " + kind, suggestion(name));
    }
    return Optional.empty();
  }

  /** The columns that the items of a list name, each of which may be there once. */
  public List<Reference> findAll(List<Value> items, Option option) {
    Map<String, Reference> found = new LinkedHashMap<>();
    for (Value item : items) {
      Reference reference = find(item, option).orElse(null);
      if (reference != null && found.putIfAbsent(reference.name(), reference) != null) {
        item.rejectText("is named twice", "remove one");
      }
    }
    return List.copyOf(found.values());
  }

  private String suggestion(String name) {
    if (name.contains(",")) {
      return "write several columns as a list: [a, b]";
    }
    if (name.contains(".")) {
      return "lift a nested field into a column, such as city: {type: string, from: address.city}";
    }
    List<String> all = new ArrayList<>(declared);
    implicit.forEach(column -> all.add(column.name()));
    return Spelling.closest(name, all)
        .map(Spelling::didYouMean)
        .orElseGet(() -> Spelling.oneOf(declared));
  }

  private static Column tokenized(Column column) {
    ColumnOptions old = column.options();
    return column
        .withType(Simple.STRING)
        .with(
            new ColumnOptions(
                old.format(), old.unit(), old.zone(), old.min(), old.max(), old.allowed(), true));
  }
}
