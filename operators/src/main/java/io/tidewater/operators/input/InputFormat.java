package io.tidewater.operators.input;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ChangeLog;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnType.Struct;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.FlinkTypes;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.operators.decode.RecordFormat.Decoder;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.debezium.EarlierPositions;
import io.tidewater.operators.format.internal.envelope.EnvelopeReader;
import io.tidewater.operators.format.internal.evolution.Evolution;
import io.tidewater.operators.format.internal.evolution.EvolutionRules;
import io.tidewater.operators.format.internal.evolution.InputDecoder;
import io.tidewater.operators.format.internal.evolution.Structs;
import io.tidewater.operators.format.internal.rows.RowDecoder;
import io.tidewater.operators.format.internal.select.KeyCheckingDecoder;
import io.tidewater.operators.format.internal.select.SelectingDecoder;
import io.tidewater.operators.format.internal.select.Selection;
import io.tidewater.watermarks.FutureGuard;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Records in any {@link Encoding}, from a change log or not, whose columns may evolve.
 *
 * <pre>{@code
 * RecordFormat format = InputFormat.of(shape, guard, new AvroEncoding(registry));
 * }</pre>
 */
public final class InputFormat implements RecordFormat {
  private static final long serialVersionUID = 1L;

  private final RowShape shape;
  private final FutureGuard guard;
  private final Encoding values;
  private final @Nullable Encoding keys;
  private final EvolutionRules rules;
  private final @Nullable Evolution evolution;
  private final EarlierPositions earlier;
  private final Selection selection;
  private final boolean isKeyedByKafka;

  private InputFormat(
      RowShape shape,
      FutureGuard guard,
      Encoding values,
      @Nullable Encoding keys,
      EvolutionRules rules,
      @Nullable Evolution evolution,
      EarlierPositions earlier,
      Selection selection,
      boolean isKeyedByKafka) {
    this.isKeyedByKafka = isKeyedByKafka;
    this.selection = selection;
    this.earlier = earlier;
    this.shape = shape;
    this.guard = guard;
    this.values = values;
    this.keys = keys;
    this.rules = rules;
    this.evolution = evolution;
  }

  /**
   * Reads rows of exactly this shape, and Kafka keys as plain text.
   *
   * @throws IllegalArgumentException if the shape names a column that is absent or of a wrong type
   */
  public static InputFormat of(RowShape shape, FutureGuard guard, Encoding values) {
    var unused = new RowDecoder(shape, guard, null);
    Set<String> all = shape.columns().stream().map(Column::name).collect(Collectors.toSet());
    return new InputFormat(
        shape,
        guard,
        values,
        null,
        new EvolutionRules(true, all, true),
        null,
        EarlierPositions.NONE,
        Selection.ALL,
        false);
  }

  /** The same, with Kafka keys in this encoding. */
  public InputFormat withKeys(Encoding encoding) {
    return new InputFormat(
        shape, guard, values, encoding, rules, evolution, earlier, selection, isKeyedByKafka);
  }

  /** The same, but it adds and widens columns as records need. Their rows then name a schema. */
  public InputFormat evolving(Evolution table, EvolutionRules columnRules) {
    return new InputFormat(
        shape, guard, values, keys, columnRules, table, earlier, selection, isKeyedByKafka);
  }

  /** The same, for a change log whose earlier records a previous run has read. */
  public InputFormat after(EarlierPositions positions) {
    return new InputFormat(
        shape, guard, values, keys, rules, evolution, positions, selection, isKeyedByKafka);
  }

  /** The same, but it ignores the records that are not among these. */
  public InputFormat taking(Selection records) {
    return new InputFormat(
        shape, guard, values, keys, rules, evolution, earlier, records, isKeyedByKafka);
  }

  /** The same. If so, a row's Kafka key must have the fields of the key columns, and no others. */
  public InputFormat keyedByKafka(boolean isSo) {
    return new InputFormat(shape, guard, values, keys, rules, evolution, earlier, selection, isSo);
  }

  /**
   * Whether a record has a row.
   *
   * @throws BadValueException if it cannot be read
   */
  public static boolean hasRow(KafkaRecord record, Encoding.Reader values, @Nullable ChangeLog log)
      throws BadValueException, UnavailableException {
    return envelopeOf(log, values).unwrap(record, values).row() != null;
  }

  /**
   * A record's row, if it has one without a schema.
   *
   * @throws BadValueException if it cannot be read
   */
  public static Optional<Payload> rowWithoutSchema(
      KafkaRecord record, Encoding.Reader values, @Nullable ChangeLog log)
      throws BadValueException, UnavailableException {
    return Optional.ofNullable(envelopeOf(log, values).unwrap(record, values).row())
        .filter(row -> row.schema() == null);
  }

  /**
   * The columns that a record's own schema gives; empty if it has no row.
   *
   * @throws BadValueException if it cannot be read, or has a row without a schema
   */
  public static Optional<List<Column>> columnsOf(
      KafkaRecord record, Encoding.Reader values, @Nullable ChangeLog log)
      throws BadValueException, UnavailableException {
    Payload fields = envelopeOf(log, values).unwrap(record, values).row();
    return fields == null ? Optional.empty() : Optional.of(columnsOf(fields));
  }

  /**
   * The columns that a row's own schema gives.
   *
   * @throws BadValueException if it has no schema
   */
  public static List<Column> columnsOf(Payload fields) throws BadValueException {
    if (!(fields.schema() instanceof Struct struct)) {
      throw new BadValueException("it carries no schema of its fields");
    }
    return Structs.without(struct, List.of()).fields().stream()
        .map(field -> Column.of(field.name(), field.type()))
        .toList();
  }

  /** A reader of single records, for Tidewater's own tools. It takes the reader of Kafka keys. */
  @Internal
  public static EnvelopeReader envelopeOf(@Nullable ChangeLog log, Encoding.Reader keys) {
    return Envelopes.of(log, keys);
  }

  @Override
  public List<String> sourceFields() {
    return shape.columnsAndUnstored().stream().flatMap(column -> column.from().stream()).toList();
  }

  @Override
  public RowType rowType() {
    return FlinkTypes.rowType(shape.rowColumns());
  }

  @Override
  public Decoder newDecoder() {
    Encoding.Reader valueReader = values.newReader();
    // A default may still choose the record's table.
    Encoding.Reader rowReader =
        shape.isPartial() ? values.withoutDefaults().newReader() : valueReader;
    Encoding.Reader plainKeys = keys == null ? null : keys.newReader();
    Encoding.Reader keyReader = plainKeys == null ? null : Envelopes.keysOf(shape, plainKeys);
    EnvelopeReader envelope =
        Envelopes.of(shape, earlier, plainKeys == null ? valueReader : plainKeys);
    Decoder decoder =
        new InputDecoder(shape, guard, rowReader, envelope, keyReader, rules, evolution);
    if (isKeyedByKafka) {
      decoder = new KeyCheckingDecoder(decoder, shape, envelope, Objects.requireNonNull(keyReader));
    }
    return selection.takesAll()
        ? decoder
        : new SelectingDecoder(selection, shape, decoder, envelope, valueReader, keyReader);
  }
}
