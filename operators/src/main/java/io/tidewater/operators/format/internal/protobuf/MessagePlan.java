package io.tidewater.operators.format.internal.protobuf;

import com.google.protobuf.Descriptors.Descriptor;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.format.internal.values.ValueWriter;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * How to read a message at one place in a record. A parsed message is an array: a slot for each
 * field, one for each oneof's member that is set, and one for the unknown fields.
 */
final class MessagePlan {
  private static final int MOST_DIRECT_NUMBER = 127;

  final Descriptor descriptor;
  final String path;
  final UnknownPolicy unknown;
  final int slots;

  // These are set once. A recursive message needs its plan before it has its fields.
  private FieldPlan[] fields = {};
  private @Nullable FieldPlan[] direct = {};
  private Map<Integer, FieldPlan> byNumber = Map.of();
  private FieldPlan[] outputs = {};
  private String[] outputNames = {};
  private @Nullable Object[] noValues;

  MessagePlan(Descriptor descriptor, String path, UnknownPolicy unknown) {
    this.descriptor = descriptor;
    this.path = path;
    this.unknown = unknown;
    this.slots = descriptor.getFields().size() + descriptor.getRealOneofs().size() + 1;
    this.noValues = new Object[slots];
  }

  void setFields(List<FieldPlan> all) {
    fields = all.toArray(FieldPlan[]::new);
    byNumber =
        all.stream()
            .collect(Collectors.toMap(field -> field.descriptor.getNumber(), field -> field));
    int highest =
        byNumber.keySet().stream()
            .filter(number -> number <= MOST_DIRECT_NUMBER)
            .max(Integer::compare)
            .orElse(0);
    direct = IntStream.rangeClosed(0, highest).mapToObj(byNumber::get).toArray(FieldPlan[]::new);
    outputs =
        all.stream()
            .flatMap(field -> field.names.stream().map(name -> field))
            .toArray(FieldPlan[]::new);
    outputNames = all.stream().flatMap(field -> field.names.stream()).toArray(String[]::new);
  }

  List<FieldPlan> fields() {
    return Arrays.asList(fields);
  }

  @Nullable FieldPlan field(int number) {
    return number < direct.length ? direct[number] : byNumber.get(number);
  }

  /** For a message whose fields are known, such as one of Google's. */
  FieldPlan known(int number) {
    return Objects.requireNonNull(field(number));
  }

  int slotOfOneof(int oneof) {
    return fields.length + oneof;
  }

  /** A parsed message that nobody may change. */
  @Nullable Object[] noValues() {
    return noValues;
  }

  ColumnType.Struct struct() {
    return new ColumnType.Struct(
        IntStream.range(0, outputs.length)
            .mapToObj(i -> new ColumnType.Field(outputNames[i], outputs[i].value.type()))
            .toList());
  }

  /** Writes a parsed message as an object. */
  void write(Object parsed, ValueWriter out) throws IOException, BadValueException {
    @Nullable Object[] values = (Object[]) parsed;
    out.startObject();
    for (int i = 0; i < outputs.length; i++) {
      FieldPlan field = outputs[i];
      Object value = values[field.slot];
      if (value != null || field.unset != FieldPlan.Unset.ABSENT) {
        out.name(outputNames[i]);
        field.writeOrDefault(value, out);
      } else if (field.isRequired) {
        throw new BadValueException("the field is required, but the record lacks it")
            .at(field.path);
      }
    }
    if (values[slots - 1] instanceof UnknownValues others) {
      others.write(out);
    }
    out.endObject();
  }
}
