package io.tidewater.operators.format.internal.evolution;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.envelope.EnvelopeReader;
import io.tidewater.operators.format.internal.envelope.RecordContent;
import io.tidewater.operators.format.internal.recognition.EnvelopeGuard;
import io.tidewater.operators.format.internal.rows.MisfitPolicy;
import io.tidewater.operators.format.internal.rows.RowDecoder;
import io.tidewater.watermarks.FutureGuard;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Takes a record out of its encoding and envelope, and reads it into the columns that suit it. */
public final class InputDecoder implements RecordFormat.Decoder {
  private static final int MAX_RACES = 10;

  private final Encoding.Reader values;
  private final EnvelopeReader envelope;
  private final ColumnBindings bindings;
  private final IncompleteUpdates updates;
  private final FieldWatch watch;
  private final UnionAdapter unions;
  private final @Nullable EnvelopeGuard envelopes;

  /** The columns of the last row. They serve records that have no schema. */
  private ColumnBinding latest;

  /**
   * Makes a decoder for one thread.
   *
   * @param keys reads Kafka keys; null if they are plain text
   * @param evolution null if the columns never change
   */
  public InputDecoder(
      RowShape shape,
      FutureGuard guard,
      Encoding.Reader values,
      EnvelopeReader envelope,
      Encoding.@Nullable Reader keys,
      EvolutionRules rules,
      @Nullable Evolution evolution) {
    this.values = values;
    this.envelope = envelope;
    // Columns that follow a schema are those of its top level.
    this.envelopes = rules.areChosen() ? new EnvelopeGuard(shape) : null;
    this.watch = new FieldWatch(evolution);
    this.unions = new UnionAdapter(shape, evolution);
    this.bindings =
        new ColumnBindings(
            shape,
            rules,
            evolution,
            (each, schema, addsExtra) ->
                new RowDecoder(
                    each,
                    guard,
                    keys,
                    new MisfitPolicy(new ColumnTolerances(shape, rules, schema), addsExtra)));
    this.updates = new IncompleteUpdates(bindings);
    this.latest = bindings.declared();
  }

  @Override
  public Decoded decode(KafkaRecord record) {
    try {
      RecordContent content = envelope.unwrap(record, values);
      return content instanceof RecordContent.Several several
          ? Decoded.Rows.of(several.changes(), change -> decodePart(change, record))
          : decodeOne(content, record);
    } catch (BadValueException e) {
      return new Decoded.Dead(e.reason());
    } catch (UnavailableException e) {
      return new Decoded.Wait(String.valueOf(e.getMessage()));
    }
  }

  /** One of a record's several changes. The sink must not be left to reject it on its own. */
  private Decoded decodePart(RecordContent change, KafkaRecord record) {
    Decoded decoded = decodeOne(change, record);
    return decoded instanceof Decoded.Row row && !row.unchanged().isEmpty()
        ? new Decoded.Dead(
            "it changes a key or several rows, and lacks some of their columns; have the database log whole rows")
        : decoded;
  }

  private Decoded decodeOne(RecordContent content, KafkaRecord record) {
    try {
      for (int race = 0; race < MAX_RACES; race++) {
        Decoded decoded = decode(content, record);
        if (decoded != null) {
          return decoded;
        }
        bindings.forget();
        unions.forget();
      }
      return new Decoded.Wait("Others keep changing the table's columns");
    } catch (BadValueException e) {
      return new Decoded.Dead(e.reason());
    } catch (UnavailableException e) {
      return new Decoded.Wait(String.valueOf(e.getMessage()));
    }
  }

  /** Null if another has changed the table first. A record that fails changes nothing. */
  private @Nullable Decoded decode(RecordContent given, KafkaRecord record)
      throws BadValueException, UnavailableException {
    RecordContent content =
        given instanceof RecordContent.Update update
            ? updates.complete(update, latest.shape)
            : unions.fit(given);
    // The values of a new key are those of the old one, so they cannot be done without.
    boolean mayBeFirst =
        given instanceof RecordContent.Update update
            && update.omission() != RecordContent.Omission.UNCHANGED
            && update.origin().op().equals("u");
    try {
      return decode(bindingOf(content), content, record, mayBeFirst);
    } catch (BadValueException fault) {
      // A column that the table cannot take must not keep a row alive.
      if (content instanceof RecordContent.Delete && latest.shape.deletes() != null) {
        return decode(latest, content, record, false);
      }
      throw fault;
    }
  }

  private @Nullable Decoded decode(
      ColumnBinding first, RecordContent content, KafkaRecord record, boolean mayBeFirst)
      throws BadValueException, UnavailableException {
    Payload fields = content.row();
    ColumnBinding binding = first;
    Decoded decoded;
    try {
      decoded = binding.decoder.decode(content, record);
    } catch (BadValueException fault) {
      if (fields == null || fields.schema() != null) {
        throw fault;
      }
      binding = bindings.wider(binding, fields, fault);
      try {
        decoded = binding.decoder.decode(content, record);
      } catch (BadValueException still) {
        throw bindings.explained(binding, fields, still);
      }
    }
    if (clearsUnmetColumns(decoded, binding)) {
      binding = bindings.withCleared(binding, binding.decoder.untypedFields());
      decoded = binding.decoder.decode(content, record);
    }
    if (decoded instanceof Decoded.Row && binding.decoder.sawMisfit() && !binding.hasExtra) {
      binding = bindings.withExtra(binding);
      decoded = binding.decoder.decode(content, record);
    }
    if (!(decoded instanceof Decoded.Row row)) {
      return decoded;
    }
    if (envelopes != null) {
      envelopes.check(row.row(), fields);
    }
    if (!bindings.settle(binding)) {
      return null;
    }
    latest = binding;
    watch.saw(content, record);
    Decoded.Row arranged =
        binding.arrange(mayBeFirst ? IncompleteUpdates.needingNoEarlier(row, binding.shape) : row);
    return binding.decoder.sawMisfit() ? arranged.withMisfit() : arranged;
  }

  /** A partial update's null must reach its column, even if this reader has not met that yet. */
  private static boolean clearsUnmetColumns(Decoded decoded, ColumnBinding binding) {
    return binding.shape.isPartial()
        && binding.schema == null
        && decoded instanceof Decoded.Row row
        && row.row().getRowKind() != RowKind.DELETE
        && !binding.decoder.untypedFields().isEmpty();
  }

  private ColumnBinding bindingOf(RecordContent content)
      throws BadValueException, UnavailableException {
    if (content instanceof RecordContent.Truncate) {
      return bindings.declared();
    }
    Payload fields = content.row();
    if (fields == null || fields.schema() == null) {
      return content instanceof RecordContent.Write write && !write.unchanged().isEmpty()
          ? bindings.withUnchanged(latest, write.unchanged())
          : latest;
    }
    return bindings.of(fields.schema());
  }
}
