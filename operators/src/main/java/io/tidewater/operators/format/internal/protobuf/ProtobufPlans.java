package io.tidewater.operators.format.internal.protobuf;

import com.google.protobuf.Descriptors.Descriptor;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.numbers.FieldNames;
import io.tidewater.operators.format.internal.numbers.FieldRules;
import io.tidewater.operators.format.internal.numbers.Namesakes;
import io.tidewater.operators.format.internal.numbers.NumberStore;
import io.tidewater.operators.format.internal.numbers.NumberedField;
import io.tidewater.operators.format.internal.registry.LruMap;
import io.tidewater.operators.format.internal.registry.ProtobufFrame;
import io.tidewater.operators.format.internal.registry.SchemaRole;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Finds and compiles the message behind a record's frame, and remembers the outcome. */
final class ProtobufPlans {
  static final int CAPACITY = 1000;

  /**
   * Short, since a replica of the registry may learn of a schema after its first record is read.
   */
  static final Duration REFUSAL = Duration.ofSeconds(5);

  /**
   * A frame, and where it was met: under another topic, the same id may be another schema.
   *
   * @param isSkim whether the record may turn out to be another table's
   */
  record Use(
      @Nullable ProtobufFrame frame, @Nullable String topic, SchemaRole role, boolean isSkim) {}

  private record Named(Descriptor message, List<NumberedField> names) {}

  private record Refusal(BadValueException fault, long at) {}

  private final MessageSource source;
  private final FieldRules rules;
  private final LongSupplier nanos;

  // Apart, so that garbage with ever new ids cannot push out the schemas in use.
  private final Map<Use, RecordPlan> known = new LruMap<>(CAPACITY);
  private final Map<Use, Refusal> refused = new LruMap<>(CAPACITY);

  /** Topics share a plan if they can, because decoders cache by the identity of its type. */
  private final Map<Named, RecordPlan> shared = new LruMap<>(CAPACITY);

  private @Nullable Use lastUse;
  private @Nullable RecordPlan lastPlan;

  ProtobufPlans(MessageSource source, FieldRules rules, LongSupplier nanos) {
    this.source = source;
    this.rules = rules;
    this.nanos = nanos;
  }

  RecordPlan of(Use use) throws BadValueException, UnavailableException {
    if (lastPlan == null || !use.equals(lastUse)) {
      RecordPlan plan = known.get(use);
      lastPlan = plan == null ? load(use) : plan;
      lastUse = use;
    }
    return lastPlan;
  }

  private RecordPlan load(Use use) throws BadValueException, UnavailableException {
    Refusal refusal = refused.get(use);
    if (refusal != null && nanos.getAsLong() - refusal.at() < REFUSAL.toNanos()) {
      throw refusal.fault();
    }
    try {
      String subject = use.topic() == null ? null : use.role().subjectOf(use.topic());
      MessageSource.Found found = source.find(use.frame(), subject);
      Named named =
          new Named(
              found.message().descriptor(),
              subject == null ? List.of() : names(found, subject, use.isSkim()));
      RecordPlan plan = shared.get(named);
      if (plan == null) {
        plan = PlanCompiler.compile(found.message(), named.names(), rules);
        shared.put(named, plan);
      }
      known.put(use, plan);
      return plan;
    } catch (BadValueException e) {
      refused.put(use, new Refusal(e, nanos.getAsLong()));
      throw e;
    }
  }

  /** None if the fields keep their own names. */
  private List<NumberedField> names(MessageSource.Found found, String subject, boolean isSkim)
      throws BadValueException, UnavailableException {
    WrittenMessage message = found.message();
    NumberStore numbers = rules.numbers();
    if (numbers == null
        || !message.hasLastingNumbers()
        || (rules.namesakes() == Namesakes.CONNECTS
            && ConverterMessages.isNamesake(message.descriptor()))) {
      return List.of();
    }
    FieldNames names = new FieldNames(numbers, rules.read(), rules.hidden());
    try {
      List<NumberedField> chosen =
          (isSkim ? names.readOnly() : names)
              .of(
                  subject,
                  message.descriptor().getFullName(),
                  message.numbered(),
                  found.versions());
      if (!isSkim) {
        NamesakeGuard.check(message, chosen, rules.namesakes());
      }
      return chosen;
    } catch (BadValueException e) {
      if (isSkim) {
        // If the record is this table's, reading it finds the fault again.
        return List.of();
      }
      throw e;
    }
  }
}
