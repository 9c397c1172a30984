package io.tidewater.operators.avro;

import static java.util.Objects.requireNonNull;

import io.tidewater.operators.avro.Containers.Member;
import io.tidewater.operators.avro.Transcoder.Copier;
import io.tidewater.operators.connect.LogicalTypes;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Branches;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.ColumnType.Simple;
import io.tidewater.operators.decode.ColumnType.Struct;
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

/** Walks a writer's schema, with the reader's beside it, and builds its transcoder. */
final class SchemaCompiler {
  /** A named type counts each time that it is used, which can double with every level. */
  private static final int MAX_TYPES = 50_000;

  private static final int MAX_DEPTH = 200;
  private static final String MAP_ENTRY = "MapEntry";

  /** The records around the present place, which a recursive schema refers back to. */
  private final IdentityHashMap<Schema, Copier> enclosing = new IdentityHashMap<>();

  /** Gives the value of a reader's field that the writer lacks. */
  private final BiFunction<Field, Transcoder, Optional<Transcoder>> absent;

  private final List<String> steps = new ArrayList<>();
  private final Set<List<String>> unions = new HashSet<>();
  private final Map<List<String>, String> branchNames = new HashMap<>();

  private int types;
  private int depth;

  private SchemaCompiler(BiFunction<Field, Transcoder, Optional<Transcoder>> absent) {
    this.absent = absent;
  }

  static Transcoder compile(Schema writer, @Nullable Schema reader) throws BadValueException {
    SchemaCompiler compiler =
        new SchemaCompiler(
            TableRows.describes(writer, reader)
                ? (field, values) -> Optional.of(Defaults.none(values))
                : Defaults::of);
    Transcoder root = compiler.any(writer, reader, "");
    if (writer.getType() != Schema.Type.BYTES) {
      return new Transcoder(
          root.type(),
          root.copier(),
          TableRows.fieldsOf(
              writer, reader, root.type(), new Branches(compiler.unions, compiler.branchNames)));
    }
    // Confluent's serializers write these without their length.
    return new Transcoder(root.type(), (in, out) -> root.copier().copy(in.readAsBytes(), out));
  }

  private Transcoder any(Schema writer, @Nullable Schema reader, String path)
      throws BadValueException {
    if (++types > MAX_TYPES || ++depth > MAX_DEPTH) {
      throw new BadValueException(
          "it passes the limit of " + MAX_TYPES + " types or " + MAX_DEPTH + " levels");
    }
    if (!writer.isUnion() && writer.getType() != Schema.Type.NULL) {
      branchNames.put(List.copyOf(steps), writer.getName());
    }
    Schema match = Counterparts.of(writer, reader);
    Transcoder result =
        switch (writer.getType()) {
          case UNION -> union(writer.getTypes(), reader, path);
          case RECORD -> record(writer, match, path);
          case ARRAY ->
              array(writer.getElementType(), match == null ? null : match.getElementType(), path);
          case MAP ->
              Containers.map(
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

  private Transcoder below(String step, Schema writer, @Nullable Schema reader, String path)
      throws BadValueException {
    steps.add(step);
    Transcoder result = any(writer, reader, path);
    steps.remove(steps.size() - 1);
    return result;
  }

  private static Transcoder scalar(Schema writer, String path) throws BadValueException {
    try {
      return Scalars.of(writer);
    } catch (BadValueException e) {
      throw e.at(path);
    }
  }

  /** One branch beside null is a nullable value; several are a struct with a field for each. */
  private Transcoder union(List<Schema> branches, @Nullable Schema reader, String path)
      throws BadValueException {
    boolean several =
        branches.stream().filter(each -> each.getType() != Schema.Type.NULL).count() > 1;
    if (several) {
      unions.add(List.copyOf(steps));
    }
    List<Copier> copiers = new ArrayList<>();
    List<ColumnType.Field> fields = new ArrayList<>();
    for (Schema branch : branches) {
      Transcoder value =
          several
              ? below(branchName(branch, branches), branch, reader, path)
              : any(branch, reader, path);
      if (branch.getType() == Schema.Type.NULL) {
        copiers.add(value.copier());
      } else {
        Member member = new Member(branchName(branch, branches), path, value);
        fields.add(member.field());
        copiers.add(several ? Containers.only(member) : value.copier());
      }
    }
    ColumnType single = fields.isEmpty() ? Simple.STRING : fields.get(0).type();
    return new Transcoder(
        several ? new Struct(List.copyOf(fields)) : single, Containers.union(copiers));
  }

  static String branchName(Schema branch, List<Schema> branches) {
    String name = branch.getName();
    boolean shared = branches.stream().filter(each -> each.getName().equals(name)).count() > 1;
    return shared ? branch.getFullName().replace('.', '_') : name;
  }

  private Transcoder array(Schema element, @Nullable Schema reader, String path)
      throws BadValueException {
    if (isMapEntry(element)) {
      Transcoder key = below("key", element.getFields().get(0).schema(), null, path);
      if (!key.type().isNested()) {
        Schema entry = Counterparts.of(element, reader);
        Field value = entry == null ? null : entry.getField("value");
        return Containers.map(
            key,
            below(
                Branches.MEMBER,
                element.getFields().get(1).schema(),
                value == null ? null : value.schema(),
                path));
      }
    }
    return Containers.list(below(Branches.MEMBER, element, reader, path));
  }

  static boolean isMapEntry(Schema element) {
    return element.getType() == Schema.Type.RECORD
        && (element.getFullName().equals("io.confluent.connect.avro." + MAP_ENTRY)
            || MAP_ENTRY.equals(element.getProp("connect.internal.type")))
        && element.getFields().stream().map(Field::name).toList().equals(List.of("key", "value"));
  }

  private Transcoder record(Schema writer, @Nullable Schema reader, String path)
      throws BadValueException {
    Copier outer = enclosing.get(writer);
    if (outer != null) {
      return new Transcoder(Simple.STRING, JsonBuffer.asString(outer));
    }
    // A field that the reader adds refers back to the reader's version of an enclosing record.
    boolean recursive =
        enclosing.keySet().stream().anyMatch(each -> Counterparts.isSameRecord(each, writer));
    AtomicReference<Copier> self = new AtomicReference<>();
    enclosing.put(writer, (in, out) -> requireNonNull(self.get()).copy(in, out));
    List<Member> members = members(writer, reader, path);
    enclosing.remove(writer);
    Transcoder struct = Containers.struct(members, path);
    self.set(struct.copier());

    String name = writer.getProp("connect.name");
    if (LogicalTypes.isVariableScaleDecimal(
        name == null ? writer.getFullName() : name, struct.type())) {
      return variableScaleDecimal(writer, struct);
    }
    // Parquet has no struct without fields.
    return recursive || (members.isEmpty() && depth > 1)
        ? new Transcoder(Simple.STRING, JsonBuffer.asString(struct.copier()))
        : struct;
  }

  private static Transcoder variableScaleDecimal(Schema writer, Transcoder asStruct) {
    List<Schema.Type> stored =
        writer.getFields().stream().map(each -> each.schema().getType()).toList();
    if (!stored.equals(List.of(Schema.Type.INT, Schema.Type.BYTES))) {
      return asStruct;
    }
    return new Transcoder(
        LogicalTypes.ANY_SCALE,
        (in, out) -> {
          int scale = in.readInt();
          Scalars.writeDecimal(in.readBytes(), scale, out);
        });
  }

  /** The writer's fields under the reader's names, then the defaults of those that it lacks. */
  private List<Member> members(Schema writer, @Nullable Schema reader, String path)
      throws BadValueException {
    List<Member> members = new ArrayList<>();
    Set<String> names = new HashSet<>();
    for (Field field : writer.getFields()) {
      Field match =
          reader == null || Counterparts.isChangeSource(field, writer)
              ? null
              : Counterparts.of(field, writer, reader);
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
