package io.tidewater.operators.format.internal.evolution;

import static java.util.stream.Collectors.joining;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Field;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.ColumnType.Struct;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.evolution.TypeFit.Conflict;
import io.tidewater.operators.format.internal.evolution.TypeFit.Evidence;
import java.time.Duration;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds the {@link ColumnBinding} for each record, and remembers it. For use by one thread. */
final class ColumnBindings {
  private static final int MAX_SCHEMAS = 256;

  /** A flood of refused records must not become a flood of calls to the catalog. */
  private static final Duration REFUSALS_LAST = Duration.ofSeconds(2);

  private record Refusal(BadValueException fault, long at) {
    boolean stands() {
      return System.nanoTime() - at < REFUSALS_LAST.toNanos();
    }
  }

  private final EvolutionRules rules;
  private final @Nullable Evolution evolution;
  private final ColumnBinding.Decoders decoders;
  private final ColumnBinding declared;
  private final TypeInference jsonTypes = new TypeInference();
  private final IdentityHashMap<ColumnType, ColumnBinding> bySchema = new IdentityHashMap<>();
  private final IdentityHashMap<ColumnType, Refusal> refused = new IdentityHashMap<>();
  private Evolution.@Nullable Version table;
  private long readAt;
  private int changes;
  private @Nullable List<Column> addedBefore;

  ColumnBindings(
      RowShape shape,
      EvolutionRules rules,
      @Nullable Evolution evolution,
      ColumnBinding.Decoders decoders) {
    this.rules = rules;
    this.evolution = evolution;
    this.decoders = decoders;
    this.declared = new ColumnBinding(shape, null, decoders, null, false);
  }

  ColumnBinding declared() {
    return declared;
  }

  /** For records of this schema. */
  ColumnBinding of(ColumnType schema) throws BadValueException, UnavailableException {
    ColumnBinding binding = bySchema.get(schema);
    if (binding != null) {
      return binding;
    }
    Refusal refusal = refused.get(schema);
    if (refusal != null && refusal.stands()) {
      throw refusal.fault;
    }
    if (bySchema.size() + refused.size() >= MAX_SCHEMAS) {
      forget();
    }
    try {
      binding = bind(schema);
    } catch (BadValueException fault) {
      refused.put(schema, new Refusal(fault, System.nanoTime()));
      throw fault;
    }
    bySchema.put(schema, binding);
    return binding;
  }

  /**
   * For a record without a schema that failed to decode.
   *
   * @throws BadValueException if no other columns would help
   */
  ColumnBinding wider(ColumnBinding tried, Payload record, BadValueException fault)
      throws BadValueException, UnavailableException {
    Struct fields =
        evolution != null && tried.shape.unknownFields() == RowShape.UnknownFields.ADD
            ? jsonTypes.of(record)
            : null;
    if (fields == null) {
      throw fault;
    }
    ColumnFit fit = new ColumnFit(tried.shape, rules, fields, Evidence.VALUE, Structs.EMPTY);
    if (fit.columns().equals(tried.shape.columns())) {
      throw explained(fault, fit.conflicts());
    }
    return adding(tried, fields, recent(fit.columns()));
  }

  /**
   * For a record without a schema that leaves fields out as unchanged. They may have columns that
   * this reader has not met yet, whose values must be kept.
   */
  ColumnBinding withUnchanged(ColumnBinding tried, List<String> unchanged)
      throws BadValueException, UnavailableException {
    return withStored(
        tried,
        unchanged,
        false,
        "the database left this value out as unchanged, and the table has never had it; set REPLICA IDENTITY FULL on the source table");
  }

  /**
   * For a partial update without a schema, whose new fields are null or empty. Without a column to
   * hold the null, an older value that arrived later would win.
   */
  ColumnBinding withCleared(ColumnBinding tried, List<String> cleared)
      throws BadValueException, UnavailableException {
    return withStored(
        tried,
        cleared,
        true,
        "a partial update must store this null or empty value, but it gives no type for a new column; declare the column or drop the field, and replay");
  }

  private ColumnBinding withStored(
      ColumnBinding tried, List<String> fields, boolean mayBeStale, String ifLacking)
      throws BadValueException, UnavailableException {
    if (evolution == null || tried.shape.unknownFields() != RowShape.UnknownFields.ADD) {
      return tried;
    }
    Struct names =
        new Struct(fields.stream().distinct().map(name -> new Field(name, Simple.STRING)).toList());
    List<Column> wanted =
        new ColumnFit(tried.shape, rules, names, Evidence.VALUE, Structs.EMPTY).columns();
    if (wanted.size() == tried.shape.columns().size()) {
      return tried;
    }
    Evolution.Version version = mayBeStale ? recent(wanted) : read(wanted);
    List<Field> stored = new ArrayList<>();
    for (Column column : wanted.subList(tried.shape.columns().size(), wanted.size())) {
      Field field = Structs.field(version.columns(), column.name());
      if (field == null) {
        throw new BadValueException(ifLacking).at(column.name());
      }
      stored.add(new Field(column.name(), field.type()));
    }
    return adding(tried, new Struct(stored), version);
  }

  /** The columns that records had added to the table when this was first asked. */
  List<Column> addedBefore() throws BadValueException, UnavailableException {
    if (addedBefore == null) {
      addedBefore =
          declared.shape.unknownFields() == RowShape.UnknownFields.ADD
              ? unreadBy(declared.shape)
              : List.of();
    }
    return addedBefore;
  }

  /** The table's columns that this shape lacks, and that a record with their fields would fill. */
  List<Column> unreadBy(RowShape shape) throws BadValueException, UnavailableException {
    boolean adds = shape.unknownFields() == RowShape.UnknownFields.ADD;
    if (evolution == null || (!adds && shape.columns().size() == declared.shape.columns().size())) {
      return List.of();
    }
    List<Column> unread = new ArrayList<>();
    for (Field field : read(shape.columns()).columns().fields()) {
      if (named(field, shape).isEmpty()) {
        named(field, declared.shape)
            .or(() -> Optional.of(Column.of(field.name(), field.type())).filter(added -> adds))
            .ifPresent(unread::add);
      }
    }
    return unread;
  }

  /** A number that rises whenever the table's columns may have changed. */
  int changes() {
    return changes;
  }

  private boolean isNew(Column column) {
    return table == null || Structs.field(table.columns(), column.name()) == null;
  }

  private static Optional<Column> named(Field field, RowShape shape) {
    return shape.columnsAndUnstored().stream()
        .filter(column -> column.name().equalsIgnoreCase(field.name()))
        .findFirst();
  }

  /** For a record with a value that its column cannot hold, which {@code _extra} is to keep. */
  ColumnBinding withExtra(ColumnBinding tried) throws BadValueException, UnavailableException {
    ColumnBinding known = tried.withExtra;
    if (known != null && known.isSettled()) {
      return known;
    }
    if (evolution == null) {
      throw new BadValueException(
          "a field has no column, and there is no table to add _extra to; set unknown-fields to keep or ignore");
    }
    if (tried.shape.columns().stream()
        .anyMatch(column -> column.name().equalsIgnoreCase(SystemColumns.EXTRA.name()))) {
      throw new BadValueException(
          "a value does not fit its column, and _extra cannot keep it, as the records have a field of that name; read that field into another column with from:");
    }
    // Columns that are yet to be added were computed from the table as it was last seen.
    Evolution.Version version =
        table != null && !tried.isSettled() ? table : read(tried.shape.columns());
    ColumnBinding binding =
        new ColumnBinding(
            tried.shape, tried.schema, decoders, version.plan(tried.shape.withExtra()), true);
    tried.withExtra = binding;
    return binding;
  }

  private Evolution.Version recent(List<Column> wanted)
      throws BadValueException, UnavailableException {
    return table == null || System.nanoTime() - readAt >= REFUSALS_LAST.toNanos()
        ? read(wanted)
        : table;
  }

  private ColumnBinding adding(ColumnBinding tried, Struct fields, Evolution.Version version)
      throws BadValueException {
    ColumnFit fit = new ColumnFit(tried.shape, rules, fields, Evidence.VALUE, version.columns());
    RowShape shape = tried.shape.withColumns(fit.columns());
    return new ColumnBinding(shape, null, decoders, version.plan(shape), false);
  }

  /** Makes the table hold the binding's columns. False if they must be recomputed. */
  boolean settle(ColumnBinding binding) throws BadValueException, UnavailableException {
    if (binding.isSettled()) {
      return true;
    }
    if (binding.shape.columns().stream().anyMatch(this::isNew)) {
      changes++;
    }
    table = null;
    return binding.settle();
  }

  /** The fault, with both types if it comes from a field that has changed its own. */
  BadValueException explained(ColumnBinding tried, Payload record, BadValueException fault) {
    Struct fields = Objects.requireNonNullElse(jsonTypes.of(record), Structs.EMPTY);
    return explained(
        fault,
        new ColumnFit(tried.shape, rules, fields, Evidence.VALUE, Structs.EMPTY).conflicts());
  }

  /** Drops what was computed from a table that has since changed. */
  void forget() {
    bySchema.clear();
    refused.clear();
    table = null;
    changes++;
  }

  private ColumnBinding bind(ColumnType schema) throws BadValueException, UnavailableException {
    if (!(schema instanceof Struct fields)) {
      throw new BadValueException(
          "expected a record with fields, but its type is " + Structs.name(schema));
    }
    ColumnFit fit = new ColumnFit(declared.shape, rules, fields, Evidence.SCHEMA, Structs.EMPTY);
    Evolution.Version version = null;
    if (evolution != null && !fit.columns().equals(declared.shape.columns())) {
      version = read(fit.columns());
      fit = new ColumnFit(declared.shape, rules, fields, Evidence.SCHEMA, version.columns());
    }
    if (!fit.conflicts().isEmpty()) {
      throw new BadValueException(
          fit.conflicts().stream()
              .map(conflict -> conflict.path() + ": " + conflict.text())
              .collect(joining("; ")));
    }
    if (version == null) {
      return new ColumnBinding(declared.shape, fields, decoders, null, false);
    }
    RowShape shape = declared.shape.withColumns(fit.columns());
    return new ColumnBinding(shape, fields, decoders, version.plan(shape), false);
  }

  private Evolution.Version read(List<Column> wanted)
      throws BadValueException, UnavailableException {
    table = Objects.requireNonNull(evolution).read(wanted);
    readAt = System.nanoTime();
    return table;
  }

  /** A value's type is only a guess, so a conflict counts only where the reader found the fault. */
  private static BadValueException explained(BadValueException fault, List<Conflict> conflicts) {
    return conflicts.stream()
        .filter(conflict -> fault.reason().startsWith(conflict.path() + ":"))
        .findFirst()
        .map(conflict -> new BadValueException(fault.reason() + " (" + conflict.text() + ")"))
        .orElse(fault);
  }
}
