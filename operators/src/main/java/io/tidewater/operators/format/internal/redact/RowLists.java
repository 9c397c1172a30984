package io.tidewater.operators.format.internal.redact;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.RecordLimits;
import io.tidewater.operators.format.internal.envelope.EnvelopeLayout;
import io.tidewater.operators.format.internal.values.JsonPayload;
import io.tidewater.operators.format.internal.values.ObjectFields;
import io.tidewater.operators.format.internal.values.ObjectFields.Member;
import io.tidewater.operators.format.internal.values.PayloadParser;
import java.io.ByteArrayOutputStream;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Takes single rows out of a change that has several. */
public final class RowLists {
  private RowLists() {}

  /**
   * The record without the rows whose fields pass the test, and without anything that may repeat
   * them. A null keeps each one's place, which is part of the others' positions. Empty unless some
   * rows pass and some do not.
   */
  public static Optional<byte[]> without(
      byte[] change, EnvelopeLayout layout, Predicate<List<LeafField>> isUnwanted) {
    PayloadParser parser = new PayloadParser();
    try {
      ObjectFields envelope = ObjectFields.of(JsonPayload.of(change), parser);
      List<Member> rows = envelope.elementsOf(layout.after(), RecordLimits.TOKENS, parser);
      BitSet unwanted = new BitSet();
      boolean keepsOne = false;
      for (int i = 0; i < rows.size(); i++) {
        if (!rows.get(i).isNull()) {
          unwanted.set(i, isUnwanted.test(RecordFields.leavesOf(rows.get(i).payload(), parser)));
          keepsOne |= !unwanted.get(i);
        }
      }
      if (unwanted.isEmpty() || !keepsOne) {
        return Optional.empty();
      }
      List<Member> old =
          envelope.elementsOf(
              Objects.requireNonNullElse(layout.before(), ""), RecordLimits.TOKENS, parser);
      List<JsonPayload> cuts =
          Stream.of(rows, old)
              .flatMap(list -> unwanted.stream().filter(i -> i < list.size()).mapToObj(list::get))
              .map(row -> (JsonPayload) row.payload())
              .sorted(Comparator.comparingInt(JsonPayload::start))
              .toList();
      return Optional.of(
          JsonBlanks.apply(
              parser, JsonPayload.of(withNulls(change, cuts)), new Blanks(layout.echoes())));
    } catch (BadValueException e) {
      return Optional.empty();
    }
  }

  private static byte[] withNulls(byte[] json, List<JsonPayload> cuts) {
    ByteArrayOutputStream out = new ByteArrayOutputStream(json.length);
    int copiedTo = 0;
    for (JsonPayload cut : cuts) {
      out.write(json, copiedTo, cut.start() - copiedTo);
      out.writeBytes("null".getBytes(US_ASCII));
      copiedTo = cut.end();
    }
    out.write(json, copiedTo, json.length - copiedTo);
    return out.toByteArray();
  }
}
