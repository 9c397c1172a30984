package io.tidewater.operators.format.internal.protobuf;

import com.google.protobuf.Descriptors.FieldDescriptor;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.format.internal.numbers.Namesakes;
import io.tidewater.operators.format.internal.numbers.NumberedField;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Refuses a message that would fill other columns if it were Kafka Connect's than if it is not. */
final class NamesakeGuard {
  private static final String REMEDY =
      "; set source.protobuf.follow to names if the message is a flattened change from Debezium, as its name suggests, or to numbers if it is your own";

  private NamesakeGuard() {}

  /** Takes the names that its fields go by if they follow their numbers. */
  static void check(WrittenMessage message, List<NumberedField> chosen, Namesakes namesakes)
      throws BadValueException {
    if (namesakes == Namesakes.OWN || !ConverterMessages.isNamesake(message.descriptor())) {
      return;
    }
    if (namesakes == Namesakes.UNDECIDED_IN_PARTIAL_UPDATES) {
      for (FieldDescriptor field : message.descriptor().getFields()) {
        if (field.hasPresence() && !field.isRequired()) {
          throw new BadValueException(
                  "when it is not set, it may clear its column or leave it alone" + REMEDY)
              .at(field.getName());
        }
      }
    }
    requireOwnNames(message.numbered(), chosen, "");
  }

  private static void requireOwnNames(
      List<NumberedField> written, List<NumberedField> chosen, String place)
      throws BadValueException {
    Map<Integer, NumberedField> byNumber = NumberedField.byNumber(chosen);
    for (NumberedField field : written) {
      NumberedField known = Objects.requireNonNull(byNumber.get(field.number()));
      if (!known.names().equals(field.names())) {
        throw new BadValueException(
                "its number %d has had another name, so it may be a renamed field or a new one%s"
                    .formatted(field.number(), REMEDY))
            .at(place + field.name());
      }
      requireOwnNames(field.fields(), known.fields(), place + field.name() + ".");
    }
  }
}
