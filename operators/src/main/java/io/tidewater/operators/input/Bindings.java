package io.tidewater.operators.input;

import static java.util.stream.Collectors.joining;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Struct;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.input.TypeFit.Conflict;
import io.tidewater.operators.input.TypeFit.Evidence;
import io.tidewater.operators.json.RowDecoder;
import java.time.Duration;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Finds the {@link Binding} for each record, and remembers it. For use by one thread. */
final class Bindings {
  private static final int MAX_SCHEMAS = 256;

  /** A flood of refused records must not become a flood of calls to the catalog. */
  private static final Duration REFUSALS_LAST = Duration.ofSeconds(2);

  private record Refusal(BadValueException fault, long at) {
    boolean stands() {
      return System.nanoTime() - at < REFUSALS_LAST.toNanos();
    }
  }

  private final ColumnRules rules;
  private final @Nullable Evolution evolution;
  private final Function<RowShape, RowDecoder> decoders;
  private final Binding declared;
  private final JsonTypes jsonTypes = new JsonTypes();
  private final Map<ColumnType, Binding> bySchema = new IdentityHashMap<>();
  private final Map<ColumnType, Refusal> refused = new IdentityHashMap<>();
  private Evolution.@Nullable Version table;
  private long readAt;

  Bindings(
      RowShape shape,
      ColumnRules rules,
      @Nullable Evolution evolution,
      Function<RowShape, RowDecoder> decoders) {
    this.rules = rules;
    this.evolution = evolution;
    this.decoders = decoders;
    this.declared = new Binding(shape, null, decoders, null);
  }

  Binding declared() {
    return declared;
  }

  /** For records of this schema. */
  Binding of(ColumnType schema) throws BadValueException, UnavailableException {
    Binding binding = bySchema.get(schema);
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
  Binding wider(Binding tried, Payload record, BadValueException fault)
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
    if (table == null || System.nanoTime() - readAt >= REFUSALS_LAST.toNanos()) {
      read(fit.columns());
    }
    Evolution.Version version = Objects.requireNonNull(table);
    fit = new ColumnFit(tried.shape, rules, fields, Evidence.VALUE, version.columns());
    RowShape shape = tried.shape.withColumns(fit.columns());
    return new Binding(shape, null, decoders, version.plan(shape));
  }

  /** Drops what was worked out from a table that has since changed. */
  void forget() {
    bySchema.clear();
    refused.clear();
    table = null;
  }

  private Binding bind(ColumnType schema) throws BadValueException, UnavailableException {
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
      return new Binding(declared.shape, fields, decoders, null);
    }
    RowShape shape = declared.shape.withColumns(fit.columns());
    return new Binding(shape, fields, decoders, version.plan(shape));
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
