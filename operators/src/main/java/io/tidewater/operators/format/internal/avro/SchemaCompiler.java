package io.tidewater.operators.format.internal.avro;

import static java.util.Objects.requireNonNull;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Branches;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.ColumnType.Struct;
import io.tidewater.operators.format.internal.avro.AvroContainers.Member;
import io.tidewater.operators.format.internal.avro.CompiledSchema.Copier;
import io.tidewater.operators.format.internal.connect.LogicalTypes;
import io.tidewater.operators.format.internal.values.TypedValue.DecimalValue;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiFunction;
import org.apache.avro.Schema;
import org.apache.avro.Schema.Field;
import org.jspecify.annotations.Nullable;

/**
 * Walks a writer's schema, with the reader's beside it, and compiles the way to read its records.
 */
final class SchemaCompiler {
  /** A named type counts each time that it is used, which can double with every level. */
  private static final int MAX_TYPES = 50_000;

  private static final int MAX_DEPTH = 200;
  private static final String MAP_ENTRY = "MapEntry";

  /** The records around the present place, which a recursive schema refers back to. */
  private final IdentityHashMap<Schema, Copier> enclosing = new IdentityHashMap<>();

  /** Gives the value of a reader's field that the writer lacks. */
  private final BiFunction<Field, CompiledSchema, Optional<CompiledSchema>> absent;

  private final List<String> steps = new ArrayList<>();
  private final Set<List<String>> unions = new HashSet<>();
  private final Map<List<String>, String> branchNames = new HashMap<>();

  private int types;
  private int depth;

  private SchemaCompiler(BiFunction<Field, CompiledSchema, Optional<CompiledSchema>> absent) {
    this.absent = absent;
  }

  static CompiledSchema compile(Schema writer, @Nullable Schema reader, NewerFields newer)
      throws BadValueException {
    SchemaCompiler compiler =
        new SchemaCompiler(
            newer == NewerFields.ABSENT
                ? (field, values) -> Optional.empty()
                : TableRows.describes(writer, reader)
                    ? (field, values) -> Optional.of(AvroDefaults.none(values))
                    : AvroDefaults::of);
    CompiledSchema root = compiler.any(writer, reader, "");
    if (writer.getType() != Schema.Type.BYTES) {
      return new CompiledSchema(
          root.type(),
          root.copier(),
          TableRows.fieldsOf(
              writer, reader, root.type(), new Branches(compiler.unions, compiler.branchNames)));
    }
    // Confluent's serializers write these without their length.
    return new CompiledSchema(root.type(), (in, out) -> root.copier().copy(in.readAsBytes(), out));
  }

  private CompiledSchema any(Schema writer, @Nullable Schema reader, String path)
      throws BadValueException {
    if (++types > MAX_TYPES || ++depth > MAX_DEPTH) {
      throw new BadValueException(
          "it passes the limit of " + MAX_TYPES + " types or " + MAX_DEPTH + " levels");
    }
    if (!writer.isUnion() && writer.getType() != Schema.Type.NULL) {
      branchNames.put(List.copyOf(steps), writer.getName());
    }
    Schema match = SchemaMatching.of(writer, reader);
    CompiledSchema result =
        switch (writer.getType()) {
          case UNION -> union(writer.getTypes(), reader, path);
          case RECORD -> record(writer, match, path);
          case ARRAY ->
              array(writer.getElementType(), match == null ? null : match.getElementType(), path);
          case MAP ->
              AvroContainers.map(
                  below(
                      Branches.MEMBER,
                      writer.getValueType(),
                      match == null ? null : match.getValueType(),
                      path));
          default -> scalar(writer, path);
        };
    depth--;
    return result;
  }

  private CompiledSchema below(String step, Schema writer, @Nullable Schema reader, String path)
      throws BadValueException {
    steps.add(step);
    CompiledSchema result = any(writer, reader, path);
    steps.remove(steps.size() - 1);
    return result;
  }

  private static CompiledSchema scalar(Schema writer, String path) throws BadValueException {
    try {
      return AvroScalars.of(writer);
    } catch (BadValueException e) {
      throw e.at(path);
    }
  }

  /** One branch beside null is a nullable value; several are a struct with a field for each. */
  private CompiledSchema union(List<Schema> branches, @Nullable Schema reader, String path)
      throws BadValueException {
    boolean several =
        branches.stream().filter(each -> each.getType() != Schema.Type.NULL).count() > 1;
    if (several) {
      unions.add(List.copyOf(steps));
    }
    List<Copier> copiers = new ArrayList<>();
    List<ColumnType.Field> fields = new ArrayList<>();
    for (Schema branch : branches) {
      CompiledSchema value =
          several
              ? below(branchName(branch, branches), branch, reader, path)
              : any(branch, reader, path);
      if (branch.getType() == Schema.Type.NULL) {
        copiers.add(value.copier());
      } else {
        Member member = new Member(branchName(branch, branches), path, value);
        fields.add(member.field());
        copiers.add(several ? AvroContainers.only(member) : value.copier());
      }
    }
    ColumnType single = fields.isEmpty() ? Simple.STRING : fields.get(0).type();
    return new CompiledSchema(
        several ? new Struct(List.copyOf(fields)) : single, AvroContainers.union(copiers));
  }

  static String branchName(Schema branch, List<Schema> branches) {
    String name = branch.getName();
    boolean shared = branches.stream().filter(each -> each.getName().equals(name)).count() > 1;
    return shared ? branch.getFullName().replace('.', '_') : name;
  }

  private CompiledSchema array(Schema element, @Nullable Schema reader, String path)
      throws BadValueException {
    if (isMapEntry(element)) {
      CompiledSchema key = below("key", element.getFields().get(0).schema(), null, path);
      if (!key.type().isNested()) {
        Schema entry = SchemaMatching.of(element, reader);
        Field value = entry == null ? null : entry.getField("value");
        return AvroContainers.map(
            key,
            below(
                Branches.MEMBER,
                element.getFields().get(1).schema(),
                value == null ? null : value.schema(),
                path));
      }
    }
    return AvroContainers.list(below(Branches.MEMBER, element, reader, path));
  }

  static boolean isMapEntry(Schema element) {
    return element.getType() == Schema.Type.RECORD
        && (element.getFullName().equals("io.confluent.connect.avro." + MAP_ENTRY)
            || MAP_ENTRY.equals(element.getProp("connect.internal.type")))
        && element.getFields().stream().map(Field::name).toList().equals(List.of("key", "value"));
  }

  private CompiledSchema record(Schema writer, @Nullable Schema reader, String path)
      throws BadValueException {
    Copier outer = enclosing.get(writer);
    if (outer != null) {
      return new CompiledSchema(Simple.STRING, AvroContainers.asJsonString(outer));
    }
    // A field that the reader adds refers back to the reader's version of an enclosing record.
    boolean recursive =
        enclosing.keySet().stream().anyMatch(each -> SchemaMatching.isSameRecord(each, writer));
    AtomicReference<Copier> self = new AtomicReference<>();
    enclosing.put(writer, (in, out) -> requireNonNull(self.get()).copy(in, out));
    List<Member> members = members(writer, reader, path);
    enclosing.remove(writer);
    CompiledSchema struct = AvroContainers.struct(members, path);
    self.set(struct.copier());

    String name = writer.getProp("connect.name");
    if (LogicalTypes.isVariableScaleDecimal(
        name == null ? writer.getFullName() : name, struct.type())) {
      return variableScaleDecimal(writer, struct);
    }
    // Parquet has no struct without fields.
    return recursive || (members.isEmpty() && depth > 1)
        ? new CompiledSchema(Simple.STRING, AvroContainers.asJsonString(struct.copier()))
        : struct;
  }

  private static CompiledSchema variableScaleDecimal(Schema writer, CompiledSchema asStruct) {
    List<Schema.Type> stored =
        writer.getFields().stream().map(each -> each.schema().getType()).toList();
    if (!stored.equals(List.of(Schema.Type.INT, Schema.Type.BYTES))) {
      return asStruct;
    }
    return new CompiledSchema(
        LogicalTypes.ANY_SCALE,
        (in, out) -> {
          int scale = in.readInt();
          out.value(DecimalValue.withOwnScale(in.readBytes(), scale));
        });
  }

  /** The writer's fields under the reader's names, then the defaults of those that it lacks. */
  private List<Member> members(Schema writer, @Nullable Schema reader, String path)
      throws BadValueException {
    List<Member> members = new ArrayList<>();
    Set<String> names = new HashSet<>();
    for (Field field : writer.getFields()) {
      Field match =
          reader == null || SchemaMatching.isChangeSource(field, writer)
              ? null
              : SchemaMatching.of(field, writer, reader);
      String name = match == null || names.contains(match.name()) ? field.name() : match.name();
      names.add(name);
      String place = within(path, name);
      members.add(
          new Member(
              name,
              place,
              below(name, field.schema(), match == null ? null : match.schema(), place)));
    }
    for (Field field : reader == null ? List.<Field>of() : reader.getFields()) {
      if (field.hasDefaultValue() && !names.contains(field.name())) {
        String place = within(path, field.name());
        absent
            .apply(field, below(field.name(), field.schema(), null, place))
            .ifPresent(value -> members.add(new Member(field.name(), place, value)));
      }
    }
    return members;
  }

  private static String within(String path, String name) {
    return path.isEmpty() ? name : path + "." + name;
  }
}
