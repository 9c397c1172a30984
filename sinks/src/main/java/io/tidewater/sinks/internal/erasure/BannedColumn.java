package io.tidewater.sinks.internal.erasure;

import io.tidewater.sinks.model.MentionRule;
import io.tidewater.sinks.model.TableColumns;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.util.Base64;
import java.util.Comparator;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** The erased subjects of one column, as values and as the text of JSON. For use by one thread. */
final class BannedColumn {
  /** Bounded, so that no record makes the arithmetic slow. */
  private static final Pattern NUMBER =
      Pattern.compile("[-+]?\\d{1,400}(\\.\\d{1,400})?([eE][-+]?\\d{1,3})?");

  private static final Pattern TEMPORAL = Pattern.compile("[-+]?\\d{2,9}[-:]\\d\\d[-+:.\\dTZ]*");
  private static final Pattern UUID_TEXT = Pattern.compile("\\p{XDigit}{8}-[-\\p{XDigit}]{27}");

  private final Predicate<String> isBanned;
  private final SubjectHasher hasher;
  private final Type type;
  private final Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
  private final MentionRule mentions;

  BannedColumn(Table table, int fieldId, Predicate<String> isBanned, SubjectHasher hasher) {
    this.isBanned = isBanned;
    this.hasher = hasher;
    this.type =
        table.schemas().values().stream()
            .filter(schema -> schema.findField(fieldId) != null)
            .max(Comparator.comparingInt(Schema::schemaId))
            .map(schema -> schema.findType(fieldId))
            .orElse(Types.StringType.get());
    table.schemas().values().forEach(schema -> addName(schema, fieldId));
    addName(TableColumns.of(table, new Schema()).known(), fieldId);
    this.mentions = new MentionRule(names);
  }

  /** Whether one of Iceberg's internal values is a subject. */
  boolean has(@Nullable Object value) {
    return value != null && isBanned.test(hasher.hash(value));
  }

  /** Whether the text of a string or a number is a subject, as it is or in the column's type. */
  boolean hasText(String text) {
    return type.typeId() == Type.TypeID.STRING
        ? has(text)
        : has(valueOf(text)) || isBanned.test(hasher.hashOfMisfit(text));
  }

  /** Whether such a text stands for a subject, in a field of this name that is not the column's. */
  boolean isMentionedBy(String field, String text) {
    return hasText(text) && mentions.holds(field, text);
  }

  /** Whether the column has ever had this name, in which dots part the fields of structs. */
  boolean isNamed(String path) {
    return names.contains(path);
  }

  private void addName(Schema schema, int fieldId) {
    String name = schema.findColumnName(fieldId);
    if (name != null) {
      names.add(name);
    }
  }

  private @Nullable Object valueOf(String text) {
    try {
      return switch (type.typeId()) {
        case INTEGER, LONG, FLOAT, DOUBLE, DECIMAL ->
            NUMBER.matcher(text).matches() ? number(new BigDecimal(text)) : null;
        case DATE, TIME, TIMESTAMP, TIMESTAMP_NANO ->
            TEMPORAL.matcher(text).matches() ? Literal.of(text).to(type).value() : null;
        case UUID -> UUID_TEXT.matcher(text).matches() ? UUID.fromString(text) : null;
        case BINARY, FIXED -> Base64.getDecoder().decode(text);
        default -> null;
      };
    } catch (IllegalArgumentException | ArithmeticException | DateTimeException ofAnotherType) {
      return null;
    }
  }

  private Object number(BigDecimal number) {
    return switch (type.typeId()) {
      case FLOAT -> Float.valueOf(number.floatValue());
      case DOUBLE -> Double.valueOf(number.doubleValue());
      case DECIMAL -> number.setScale(((Types.DecimalType) type).scale());
      default -> Long.valueOf(number.longValueExact());
    };
  }
}
