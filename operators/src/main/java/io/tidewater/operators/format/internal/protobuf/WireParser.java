package io.tidewater.operators.format.internal.protobuf;

import com.google.protobuf.CodedInputStream;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.WireFormat;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.RecordLimits;
import io.tidewater.operators.format.internal.text.StrictUtf8;
import io.tidewater.operators.format.internal.values.TypedValue.BytesValue;
import io.tidewater.operators.format.internal.values.TypedValue.LongValue;
import io.tidewater.operators.format.internal.values.TypedValue.StringValue;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Parses one record into the slots of its {@link MessagePlan}. Fields may come in any order and
 * more than once: the last scalar counts, messages are merged, and lists are joined.
 */
final class WireParser {
  /** As in Google's libraries. */
  static final int MAX_DEPTH = 100;

  /** An empty message takes two bytes, and a slot for each of its fields. */
  private static final int MAX_SLOTS = 20_000_000;

  private static final int SLOTS_OF_A_VALUE = MAX_SLOTS / RecordLimits.TOKENS;
  private static final int SLOTS_OF_AN_UNKNOWN = 8 * SLOTS_OF_A_VALUE;
  private static final int TAG_TYPE_BITS = 3;

  private final byte[] bytes;
  private final int start;
  private final WireInput in;
  private final CodedInputStream coded;
  private int slotsLeft = MAX_SLOTS;
  private String place = "";

  WireParser(byte[] bytes, int start, StrictUtf8 utf8) {
    this.bytes = bytes;
    this.start = start;
    this.in = new WireInput(bytes, start, utf8);
    this.coded = in.coded;
  }

  Object[] parse(MessagePlan plan) throws BadValueException {
    try {
      Object[] slots = newMessage(plan);
      readFields(plan, slots, 0, 1);
      return slots;
    } catch (BadValueException e) {
      throw e.at(place);
    } catch (IOException e) {
      throw new BadValueException(reason(e)).at(place);
    }
  }

  /** Reads up to this tag, which is 0 at the end of the bytes or of an enclosed message. */
  private void readFields(MessagePlan plan, @Nullable Object[] slots, int endTag, int depth)
      throws IOException, BadValueException {
    if (depth > MAX_DEPTH) {
      throw new BadValueException("messages are nested deeper than " + MAX_DEPTH + " levels");
    }
    place = plan.path;
    for (int tag = coded.readTag(); tag != endTag; tag = coded.readTag()) {
      int wireType = WireFormat.getTagWireType(tag);
      if (tag == 0 || wireType == WireFormat.WIRETYPE_END_GROUP) {
        throw new BadValueException("a group's start and end do not match");
      }
      FieldPlan field = plan.field(WireFormat.getTagFieldNumber(tag));
      if (field == null) {
        readUnknown(plan, slots, tag);
        continue;
      }
      place = field.path;
      if (wireType == field.wireType) {
        readValue(plan, field, slots, depth);
      } else if (wireType == WireFormat.WIRETYPE_LENGTH_DELIMITED && field.isPackable()) {
        int outer = coded.pushLimit(coded.readRawVarint32());
        while (!coded.isAtEnd()) {
          readValue(plan, field, slots, depth);
        }
        coded.popLimit(outer);
      } else {
        throw new BadValueException(
            "field %d is not encoded as its type is; the record was written with another schema"
                .formatted(field.descriptor.getNumber()));
      }
      place = plan.path;
    }
  }

  private void readValue(MessagePlan owner, FieldPlan field, @Nullable Object[] slots, int depth)
      throws IOException, BadValueException {
    if (field.oneof >= 0) {
      int chosen = owner.slotOfOneof(field.oneof);
      if (slots[chosen] instanceof FieldPlan earlier && earlier.slot != field.slot) {
        slots[earlier.slot] = null;
      }
      slots[chosen] = field;
    }
    Object value =
        field.scalar != null
            ? field.scalar.reader().read(in)
            : readMessage(field, field.isRepeated ? null : slots[field.slot], depth);
    if (field.isRepeated) {
      take(SLOTS_OF_A_VALUE);
      listIn(slots, field.slot).add(value);
    } else {
      slots[field.slot] = value;
    }
  }

  private Object[] readMessage(FieldPlan field, @Nullable Object earlier, int depth)
      throws IOException, BadValueException {
    MessagePlan plan = Objects.requireNonNull(field.message);
    Object[] slots = earlier == null ? newMessage(plan) : (Object[]) earlier;
    if (field.wireType == WireFormat.WIRETYPE_START_GROUP) {
      readFields(
          plan,
          slots,
          (field.descriptor.getNumber() << TAG_TYPE_BITS) | WireFormat.WIRETYPE_END_GROUP,
          depth + 1);
    } else {
      int outer = coded.pushLimit(coded.readRawVarint32());
      readFields(plan, slots, 0, depth + 1);
      coded.popLimit(outer);
    }
    return slots;
  }

  private void readUnknown(MessagePlan plan, @Nullable Object[] slots, int tag)
      throws IOException, BadValueException {
    int number = WireFormat.getTagFieldNumber(tag);
    String refusal = plan.unknown.refusal();
    if (refusal != null) {
      throw new BadValueException("field " + number + ": " + refusal);
    } else if (!plan.unknown.keeps()) {
      // Skipping a number would not check it.
      var unused =
          WireFormat.getTagWireType(tag) == WireFormat.WIRETYPE_VARINT
              ? in.int64() != 0
              : coded.skipField(tag);
      return;
    }
    take(SLOTS_OF_AN_UNKNOWN);
    UnknownValues unknown =
        slots[plan.slots - 1] instanceof UnknownValues earlier ? earlier : new UnknownValues();
    slots[plan.slots - 1] = unknown;
    switch (WireFormat.getTagWireType(tag)) {
      case WireFormat.WIRETYPE_VARINT -> unknown.add(number, "varint", new LongValue(in.int64()));
      case WireFormat.WIRETYPE_FIXED32 ->
          unknown.add(number, "fixed32", new LongValue(coded.readFixed32()));
      case WireFormat.WIRETYPE_FIXED64 ->
          unknown.add(number, "fixed64", new LongValue(coded.readFixed64()));
      case WireFormat.WIRETYPE_LENGTH_DELIMITED -> {
        // Text stays text, so that an erasure finds it.
        byte[] value = coded.readByteArray();
        boolean isText = in.isUtf8(value);
        unknown.add(
            number,
            isText ? "text" : "bytes",
            isText ? new StringValue(value) : new BytesValue(value));
      }
      default -> {
        int from = start + coded.getTotalBytesRead();
        coded.skipField(tag);
        unknown.add(
            number,
            "group",
            new BytesValue(Arrays.copyOfRange(bytes, from, start + coded.getTotalBytesRead())));
      }
    }
  }

  private Object[] newMessage(MessagePlan plan) throws BadValueException {
    take(plan.slots + SLOTS_OF_A_VALUE);
    return new Object[plan.slots];
  }

  private void take(int slots) throws BadValueException {
    slotsLeft -= slots;
    if (slotsLeft < 0) {
      throw new BadValueException("past a limit: it has too many values");
    }
  }

  @SuppressWarnings("unchecked") // Only this fills the slot of a repeated field.
  private static List<Object> listIn(@Nullable Object[] slots, int slot) {
    List<Object> list = (List<Object>) slots[slot];
    if (list == null) {
      list = new ArrayList<>();
      slots[slot] = list;
    }
    return list;
  }

  private static String reason(IOException fault) {
    String message =
        fault instanceof InvalidProtocolBufferException ? String.valueOf(fault.getMessage()) : "";
    return message.contains("ended unexpectedly")
        ? "the data ends too early"
        : "the data is malformed";
  }
}
