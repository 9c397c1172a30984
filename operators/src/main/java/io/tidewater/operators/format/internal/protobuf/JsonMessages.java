package io.tidewater.operators.format.internal.protobuf;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.StructProto;

/**
 * Google's {@code Struct}, {@code Value} and {@code ListValue}, which are JSON in Protobuf's
 * encoding.
 */
final class JsonMessages {
  private static final int NULL_VALUE = 1;

  private JsonMessages() {}

  @SuppressWarnings("ReferenceEquality") // Every schema imports this one instance.
  static boolean includes(Descriptor message) {
    return message.getFile() == StructProto.getDescriptor() && message.getContainingType() == null;
  }

  /** Writes the JSON that such a message stands for. */
  static ValuePlan.Writer writerOf(MessagePlan plan) {
    if (!plan.descriptor.getName().equals("Value")) {
      return (parsed, out) -> plan.known(1).writeOrDefault(((Object[]) parsed)[0], out);
    }
    return (parsed, out) -> {
      Object[] slots = (Object[]) parsed;
      if (slots[plan.slotOfOneof(0)] instanceof FieldPlan kind
          && kind.descriptor.getNumber() != NULL_VALUE) {
        kind.writeOrDefault(slots[kind.slot], out);
      } else {
        out.nullValue();
      }
    };
  }
}
