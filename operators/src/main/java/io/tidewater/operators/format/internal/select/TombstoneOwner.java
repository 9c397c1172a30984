package io.tidewater.operators.format.internal.select;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.RecordPart;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.values.PayloadParser;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Tells from a Kafka key whose tombstone a record is, since it has no value that could match. An
 * instance serves one thread.
 */
final class TombstoneOwner {
  /** What a key shows. */
  enum Verdict {
    /** It names this table. */
    OWN,
    /** It names another table, or lacks a key column. */
    OTHER,
    /** It has the key columns, and names a topic that may or may not be this table's. */
    UNCLEAR,
    /** It has the key columns, and further fields. */
    WIDER,
    /** It has just the key columns, or is a single value. */
    ALIKE,
    /** It is not written as {@code source.key-format} says. */
    UNREADABLE
  }

  private final List<FieldCondition> conditions;
  private final List<FieldFinder> finders;
  private final List<Column> key;
  private final Encoding.@Nullable Reader keys;
  private final PayloadParser parser = new PayloadParser();

  /** What the key of one of the table's own records has shown, once there was one. */
  private @Nullable Verdict ofOwnKey;

  TombstoneOwner(Selection selection, RowShape shape, Encoding.@Nullable Reader keys) {
    this.conditions = selection.conditions();
    this.finders = conditions.stream().map(each -> new FieldFinder(each.field())).toList();
    this.key =
        shape.columns().stream()
            .filter(each -> shape.key().contains(each.name()) && each.part() != RecordPart.HEADER)
            .toList();
    this.keys = keys;
  }

  /** Takes a change of this table, which shows whether keys name their table as expected. */
  void learnFrom(KafkaRecord own) throws UnavailableException {
    if (ofOwnKey == null && own.key() != null) {
      ofOwnKey = of(own);
    }
  }

  Verdict of(KafkaRecord record) throws UnavailableException {
    byte[] bytes = record.key();
    if (bytes == null) {
      return Verdict.OTHER;
    } else if (keys == null) {
      boolean isJsonOrAvro = bytes.length > 0 && (bytes[0] == '{' || bytes[0] == 0);
      return isJsonOrAvro ? Verdict.UNREADABLE : Verdict.ALIKE;
    }
    try {
      Payload payload = keys.readKey(bytes, record);
      KeyFields fields = KeyFields.of(payload, parser);
      return fields == null ? Verdict.ALIKE : of(payload, fields);
    } catch (BadValueException e) {
      return Verdict.UNREADABLE;
    }
  }

  private Verdict of(Payload payload, KeyFields fields) throws BadValueException {
    int shown = 0;
    boolean isUnclear = false;
    for (int i = 0; i < conditions.size(); i++) {
      FieldCondition condition = conditions.get(i);
      String text = finders.get(i).textIn(payload);
      Optional<Boolean> holds =
          text != null
              ? Optional.of(text.equals(condition.text()))
              : Optional.ofNullable(fields.sourceTopic())
                  .flatMap(topic -> holdsIn(topic, condition));
      if (holds.isPresent() && !holds.get()) {
        if (text != null || wouldShow(Objects.requireNonNull(fields.sourceTopic()), condition)) {
          return Verdict.OTHER;
        }
        isUnclear = true;
      }
      shown += holds.isPresent() ? 1 : 0;
    }
    if (isUnclear) {
      return fields.hasAll(key) ? Verdict.UNCLEAR : Verdict.OTHER;
    } else if (shown == conditions.size()) {
      return Verdict.OWN;
    } else if (!fields.hasAll(key)) {
      return Verdict.OTHER;
    }
    boolean isWider =
        fields.beyond(key).stream()
            .anyMatch(
                name ->
                    conditions.stream()
                        .noneMatch(each -> each.field().get(0).equalsIgnoreCase(name)));
    return isWider ? Verdict.WIDER : Verdict.ALIKE;
  }

  /** The router may have rewritten the topic's name, and PostgreSQL's has no database. */
  private boolean wouldShow(String topic, FieldCondition condition) {
    return ofOwnKey == Verdict.OWN
        || (topic.split("\\.", -1).length >= 3
            && !condition.field().equals(List.of("source", "db")));
  }

  /** Debezium names a topic after its connector, its schema or database, and its table. */
  private static Optional<Boolean> holdsIn(String topic, FieldCondition condition) {
    String part = condition.text().replaceAll("[^\\w.-]", "_");
    return switch (String.join(".", condition.field())) {
      case "source.table", "source.collection", "__table", "__source_table" ->
          Optional.of(topic.endsWith("." + part));
      case "source.schema", "source.db", "source.keyspace" ->
          Optional.of(topic.contains("." + part + "."));
      case "source.name" -> Optional.of(topic.startsWith(part + "."));
      default -> Optional.empty();
    };
  }
}
