package io.tidewater.operators.format.internal.protobuf;

import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.SourceFields;
import io.tidewater.operators.format.internal.numbers.FieldRules;
import io.tidewater.operators.format.internal.numbers.NamePaths;
import io.tidewater.operators.format.internal.numbers.Namesakes;
import io.tidewater.operators.format.internal.numbers.NumberedField;
import io.tidewater.operators.format.internal.proto.ProtoSchema;
import io.tidewater.operators.format.internal.protobuf.FieldPlan.Unset;
import io.tidewater.operators.format.internal.rows.NestedText;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Walks a message's descriptor, and compiles the way to read its records. */
final class PlanCompiler {
  /** A message counts each time that it is used, which can double with every level. */
  private static final int MAX_FIELDS = 50_000;

  private static final ValuePlan WITHHELD =
      ValuePlan.converted(Simple.STRING, slots -> ScalarPlan.text(NestedText.WITHHELD));

  /**
   * Where a field or a message is in the record.
   *
   * @param names what the fields of the message there go by; any that is missing keeps its own name
   */
  private record Place(String path, List<NumberedField> names, NamePaths hidden) {}

  private record Compiled(MessagePlan message, ValuePlan value) {}

  private final ProtoSchema schema;
  private final boolean wantsUnknown;
  private final boolean isOfConnect;
  private final boolean isEnvelope;

  /** The messages around the present place, which a recursive schema refers back to. */
  private final IdentityHashMap<Descriptor, MessagePlan> enclosing = new IdentityHashMap<>();

  private final TimestampPrecision precision = new TimestampPrecision();
  private int fields;

  private PlanCompiler(
      ProtoSchema schema, Descriptor root, boolean wantsUnknown, boolean isOfConnect) {
    this.schema = schema;
    this.wantsUnknown = wantsUnknown;
    this.isOfConnect = isOfConnect;
    this.isEnvelope = isOfConnect && ConverterMessages.rowOfEnvelope(root) != null;
  }

  /** Takes what the fields are to go by, or nothing for their own names. */
  static RecordPlan compile(WrittenMessage written, List<NumberedField> names, FieldRules rules)
      throws BadValueException {
    Descriptor root = written.descriptor();
    boolean isOfConnect =
        ConverterMessages.describes(root)
            || (rules.namesakes() != Namesakes.OWN && ConverterMessages.isNamesake(root));
    PlanCompiler compiler =
        new PlanCompiler(written.schema(), root, rules.wantsUnknown(), isOfConnect);
    Compiled compiled = compiler.message(root, new Place("", names, rules.hidden()), Map.of());
    return new RecordPlan(
        compiled.message(),
        compiled.value(),
        sourceFields(compiled.message(), isOfConnect),
        compiler.precision);
  }

  /**
   * Rows from before a field was added have null in it, as do later records of the older schema.
   */
  private static SourceFields sourceFields(MessagePlan root, boolean isOfConnect) {
    Descriptor ofChange = isOfConnect ? ConverterMessages.rowOfEnvelope(root.descriptor) : null;
    if (isOfConnect) {
      List<FieldDescriptor> columns = (ofChange == null ? root.descriptor : ofChange).getFields();
      return new SourceFields(
          columns.stream().map(FieldDescriptor::getName).collect(Collectors.toSet()),
          columns.stream()
              .filter(FieldDescriptor::hasPresence)
              .map(FieldDescriptor::getName)
              .collect(Collectors.toSet()),
          true);
    }
    Set<String> names =
        root.fields().stream().flatMap(field -> field.names.stream()).collect(Collectors.toSet());
    return new SourceFields(names, names, false);
  }

  private Compiled message(Descriptor descriptor, Place place, Map<String, String> parameters)
      throws BadValueException {
    MessagePlan outer = enclosing.get(descriptor);
    if (outer != null) {
      return new Compiled(outer, asText(outer, place));
    } else if (enclosing.size() >= WireParser.MAX_DEPTH) {
      throw tooLarge();
    }
    boolean isOneValue = WellKnownTypes.nameOf(descriptor) != null;
    boolean isJson = JsonMessages.includes(descriptor);
    Map<Integer, NumberedField> names = NumberedField.byNumber(place.names());
    List<String> all =
        descriptor.getFields().stream().flatMap(field -> namesOf(field, names).stream()).toList();
    MessagePlan plan =
        new MessagePlan(
            descriptor,
            place.path(),
            isOneValue || isJson ? noPlace() : UnknownPolicy.of(wantsUnknown, place.hidden(), all));
    enclosing.put(descriptor, plan);
    List<FieldPlan> members = new ArrayList<>();
    for (FieldDescriptor field : descriptor.getFields()) {
      List<String> called = namesOf(field, names);
      NumberedField chosen = names.get(field.getNumber());
      Place inside =
          isOneValue || isJson
              ? new Place(place.path(), List.of(), NamePaths.NONE)
              : new Place(
                  place.path().isEmpty() ? called.get(0) : place.path() + "." + called.get(0),
                  chosen == null ? List.of() : chosen.fields(),
                  place.hidden().below(called.get(0)));
      Map<String, String> own =
          WellKnownTypes.isWrapper(descriptor)
              ? parameters
              : isOneValue ? Map.of() : schema.parametersOf(field);
      members.add(field(field, called, inside, own, unset(field, place.path())));
    }
    enclosing.remove(descriptor);
    plan.setFields(members);
    if (isOneValue) {
      return new Compiled(plan, WellKnownTypes.of(plan, parameters, precision));
    }
    // Parquet has no struct without fields.
    boolean isText = isJson || (members.isEmpty() && !enclosing.isEmpty());
    return new Compiled(
        plan, isText ? asText(plan, place) : new ValuePlan(plan.struct(), plan::write));
  }

  private FieldPlan field(
      FieldDescriptor field,
      List<String> names,
      Place place,
      Map<String, String> parameters,
      Unset unset)
      throws BadValueException {
    if (++fields > MAX_FIELDS) {
      throw tooLarge();
    } else if (field.getJavaType() != FieldDescriptor.JavaType.MESSAGE) {
      ScalarPlan scalar = ScalarPlan.of(field, parameters);
      ValuePlan value = ValuePlan.scalar(scalar.type());
      return new FieldPlan(
          field,
          names,
          place.path(),
          scalar,
          null,
          field.isRepeated() ? value.inList() : value,
          unset);
    } else if (isMap(field)) {
      return map(field, names, place);
    }
    Compiled message = message(field.getMessageType(), place, parameters);
    return new FieldPlan(
        field,
        names,
        place.path(),
        null,
        message.message(),
        field.isRepeated() ? message.value().inList() : message.value(),
        unset);
  }

  private boolean isMap(FieldDescriptor field) {
    Descriptor entry = field.getMessageType();
    FieldDescriptor key = entry.findFieldByNumber(1);
    FieldDescriptor value = entry.findFieldByNumber(2);
    return (field.isMapField()
            || (isOfConnect
                && ConverterMessages.isMapEntry(entry)
                && !enclosing.containsKey(entry)))
        && field.isRepeated()
        && entry.getFields().size() == 2
        && key != null
        && !key.isRepeated()
        && key.getJavaType() != FieldDescriptor.JavaType.MESSAGE
        && value != null
        && !value.isRepeated();
  }

  private FieldPlan map(FieldDescriptor field, List<String> names, Place place)
      throws BadValueException {
    Descriptor entry = field.getMessageType();
    Place inside = new Place(place.path(), place.names(), place.hidden().belowAnyKey());
    List<FieldPlan> parts = new ArrayList<>();
    for (FieldDescriptor part : entry.getFields()) {
      Unset unset = isOfConnect && part.hasPresence() ? Unset.NULL : Unset.DEFAULT;
      parts.add(field(part, List.of(part.getName()), inside, schema.parametersOf(part), unset));
    }
    MessagePlan plan = new MessagePlan(entry, place.path(), noPlace());
    plan.setFields(parts);
    return new FieldPlan(
        field,
        names,
        place.path(),
        null,
        plan,
        ValuePlan.map(plan.known(1), plan.known(2)),
        Unset.DEFAULT);
  }

  private Unset unset(FieldDescriptor field, String inside) {
    if (!field.hasPresence()) {
      boolean isNull =
          isEnvelope
              && inside.equals("source")
              && !field.isRepeated()
              && ConverterMessages.isNeverZeroInSource(field);
      return isNull ? Unset.NULL : Unset.DEFAULT;
    }
    return isOfConnect && !field.isRequired() ? Unset.NULL : Unset.ABSENT;
  }

  /** A private field cannot be taken out of text. */
  private static ValuePlan asText(MessagePlan plan, Place place) {
    if (!place.hidden().isEmpty() && !place.hidden().endsHere()) {
      return WITHHELD;
    }
    return ValuePlan.jsonText(
        JsonMessages.includes(plan.descriptor) ? JsonMessages.writerOf(plan) : plan::write);
  }

  private UnknownPolicy noPlace() {
    return wantsUnknown ? UnknownPolicy.NO_PLACE : UnknownPolicy.SKIP;
  }

  private static List<String> namesOf(FieldDescriptor field, Map<Integer, NumberedField> chosen) {
    NumberedField named = chosen.get(field.getNumber());
    return named == null ? List.of(field.getName()) : named.names();
  }

  private static BadValueException tooLarge() {
    return new BadValueException(
        "it passes the limit of %d fields or %d levels"
            .formatted(MAX_FIELDS, WireParser.MAX_DEPTH));
  }
}
