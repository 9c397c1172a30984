package io.tidewater.operators.format.internal.protobuf;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.format.internal.connect.LogicalTypes;
import io.tidewater.operators.format.internal.values.TypedValue;
import io.tidewater.operators.format.internal.values.TypedValue.BytesValue;
import io.tidewater.operators.format.internal.values.TypedValue.DateValue;
import io.tidewater.operators.format.internal.values.TypedValue.DecimalValue;
import io.tidewater.operators.format.internal.values.TypedValue.Literal;
import io.tidewater.operators.format.internal.values.TypedValue.LongValue;
import io.tidewater.operators.format.internal.values.TypedValue.TimeValue;
import io.tidewater.operators.format.internal.values.TypedValue.TimestampValue;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.YearMonth;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The messages that stand for one value, such as a timestamp. */
final class WellKnownTypes {
  private static final String GOOGLE = "google.protobuf.";
  private static final String SCALE_OF_ITS_OWN = "VariableScaleDecimal";
  private static final int NANOS_PER_SECOND = 1_000_000_000;
  private static final long FIRST_SECOND = -62_135_596_800L;
  private static final long LAST_SECOND = 253_402_300_799L;
  private static final long MOST_NANO_SECONDS = Long.MAX_VALUE / NANOS_PER_SECOND - 1;
  private static final ColumnType SECONDS = new ColumnType.Decimal(21, 9);

  /**
   * The types of each one's fields, from number 1 on. Another message of the same name is an
   * ordinary one.
   */
  private static final Map<String, String> FIELDS =
      Map.ofEntries(
          Map.entry(GOOGLE + "Timestamp", "int64 int32"),
          Map.entry(GOOGLE + "Duration", "int64 int32"),
          Map.entry(GOOGLE + "DoubleValue", "double"),
          Map.entry(GOOGLE + "FloatValue", "float"),
          Map.entry(GOOGLE + "Int64Value", "int64"),
          Map.entry(GOOGLE + "UInt64Value", "uint64"),
          Map.entry(GOOGLE + "Int32Value", "int32"),
          Map.entry(GOOGLE + "UInt32Value", "uint32"),
          Map.entry(GOOGLE + "BoolValue", "bool"),
          Map.entry(GOOGLE + "StringValue", "string"),
          Map.entry(GOOGLE + "BytesValue", "bytes"),
          Map.entry("google.type.Date", "int32 int32 int32"),
          Map.entry("google.type.TimeOfDay", "int32 int32 int32 int32"),
          Map.entry("confluent.type.Decimal", "bytes uint32 int32"),
          Map.entry(SCALE_OF_ITS_OWN, "int32 bytes"));

  private WellKnownTypes() {}

  /** The name that the type has here; null for an ordinary message. */
  static @Nullable String nameOf(Descriptor message) {
    // Kafka Connect's converter nests Debezium's decimal in the message that uses it.
    String name =
        message.getName().equals(SCALE_OF_ITS_OWN) ? SCALE_OF_ITS_OWN : message.getFullName();
    String expected = FIELDS.get(name);
    return expected != null && expected.equals(typesOf(message)) ? name : null;
  }

  static boolean isWrapper(Descriptor message) {
    return nameOf(message) != null && message.getFields().size() == 1;
  }

  /**
   * Takes the plan of a message that {@link #nameOf} knows, and what Kafka Connect's metadata says
   * of its field.
   */
  static ValuePlan of(
      MessagePlan plan, Map<String, String> parameters, TimestampPrecision precision)
      throws BadValueException {
    return switch (Objects.requireNonNull(nameOf(plan.descriptor))) {
      case GOOGLE + "Timestamp" ->
          ValuePlan.converted(Simple.TIMESTAMPTZ, slots -> timestamp(plan, slots, precision));
      case GOOGLE + "Duration" ->
          ValuePlan.converted(
              SECONDS,
              slots ->
                  new DecimalValue(
                      BigDecimal.valueOf(whole(plan, 1, slots))
                          .add(BigDecimal.valueOf(whole(plan, 2, slots), 9)),
                      false));
      case "google.type.Date" ->
          ValuePlan.converted(
              Simple.DATE,
              slots -> date(whole(plan, 1, slots), whole(plan, 2, slots), whole(plan, 3, slots)));
      case "google.type.TimeOfDay" ->
          ValuePlan.converted(
              Simple.TIME,
              slots ->
                  time(
                      whole(plan, 1, slots),
                      whole(plan, 2, slots),
                      whole(plan, 3, slots),
                      whole(plan, 4, slots)));
      case "confluent.type.Decimal" ->
          ValuePlan.converted(decimalType(parameters), slots -> decimal(plan, 1, 3, slots));
      case SCALE_OF_ITS_OWN ->
          ValuePlan.converted(LogicalTypes.ANY_SCALE, slots -> decimal(plan, 2, 1, slots));
      default -> ValuePlan.converted(plan.known(1).value.type(), plan.known(1)::valueIn);
    };
  }

  private static String typesOf(Descriptor message) {
    StringJoiner types = new StringJoiner(" ");
    for (int number = 1; number <= message.getFields().size(); number++) {
      FieldDescriptor field = message.findFieldByNumber(number);
      types.add(
          field == null || field.isRepeated()
              ? "?"
              : field.getType().name().toLowerCase(Locale.ROOT));
    }
    return types.toString();
  }

  private static long whole(MessagePlan plan, int number, @Nullable Object[] slots) {
    return ((LongValue) plan.known(number).valueIn(slots)).value();
  }

  private static TypedValue timestamp(
      MessagePlan plan, @Nullable Object[] slots, TimestampPrecision precision)
      throws BadValueException {
    long seconds = whole(plan, 1, slots);
    long nanos = whole(plan, 2, slots);
    if (seconds < FIRST_SECOND || seconds > LAST_SECOND || nanos < 0 || nanos >= NANOS_PER_SECOND) {
      throw new BadValueException(
              "a Timestamp is not from the years 1 to 9999, or its nanos are not within a second")
          .at(plan.path);
    } else if (nanos % 1000 == 0) {
      return new TimestampValue(seconds * 1_000_000 + nanos / 1000, TimeUnit.MICROSECONDS, true);
    }
    precision.sawNanos = true;
    return Math.abs(seconds) <= MOST_NANO_SECONDS
        ? new TimestampValue(seconds * NANOS_PER_SECOND + nanos, TimeUnit.NANOSECONDS, true)
        : Literal.string(Instant.ofEpochSecond(seconds, nanos).toString());
  }

  /** A date may lack its year or its day. It is then text that no date column takes. */
  private static TypedValue date(long year, long month, long day) {
    if (year >= 1
        && year <= 9999
        && month >= 1
        && month <= 12
        && YearMonth.of((int) year, (int) month).isValidDay((int) day)) {
      return new DateValue(LocalDate.of((int) year, (int) month, (int) day).toEpochDay());
    }
    return Literal.string(
        String.format(Locale.ROOT, "year %d, month %d, day %d", year, month, day));
  }

  private static TypedValue time(long hours, long minutes, long seconds, long nanos) {
    if ((hours | minutes | seconds | nanos) >= 0
        && hours <= 24
        && minutes < 60
        && seconds < 60
        && nanos < NANOS_PER_SECOND) {
      return new TimeValue(
          ((hours * 60 + minutes) * 60 + seconds) * NANOS_PER_SECOND + nanos, TimeUnit.NANOSECONDS);
    }
    return Literal.string(
        String.format(Locale.ROOT, "%d h, %d min, %d s, %d ns", hours, minutes, seconds, nanos));
  }

  private static TypedValue decimal(
      MessagePlan plan, int digits, int scale, @Nullable Object[] slots) throws BadValueException {
    try {
      return ScalarPlan.decimal(
          ((BytesValue) plan.known(digits).valueIn(slots)).bytes(),
          (int) whole(plan, scale, slots));
    } catch (BadValueException e) {
      throw e.at(plan.path);
    }
  }

  private static ColumnType decimalType(Map<String, String> parameters) throws BadValueException {
    String scale = parameters.get("scale");
    try {
      return scale == null
          ? LogicalTypes.ANY_SCALE
          : LogicalTypes.decimal(
                  Integer.parseInt(parameters.getOrDefault("precision", "0")),
                  Integer.parseInt(scale))
              .type();
    } catch (NumberFormatException e) {
      throw new BadValueException("a decimal's precision or scale is not given as a whole number");
    }
  }
}
