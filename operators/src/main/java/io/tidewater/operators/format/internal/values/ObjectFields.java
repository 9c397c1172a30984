package io.tidewater.operators.format.internal.values;

import com.fasterxml.jackson.core.JsonToken;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Payload;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The fields of an object, each as a part of its payload. No reason quotes a value. */
public final class ObjectFields {
  /** An object without fields. */
  public static final ObjectFields NONE = new ObjectFields(Map.of());

  /**
   * A field's value.
   *
   * @param token its first
   * @param text null unless it is a scalar other than null
   */
  public record Member(JsonToken token, @Nullable String text, Payload payload) {
    public boolean isNull() {
      return token == JsonToken.VALUE_NULL;
    }

    /** Whether the two are spelt alike. */
    public boolean isSameAs(Member other) {
      return text != null
          ? text.equals(other.text)
          : payload.toJson().equals(other.payload.toJson());
    }
  }

  private final Map<String, Member> members;

  private ObjectFields(Map<String, Member> members) {
    this.members = members;
  }

  /** Reads a payload that must be an object. */
  public static ObjectFields of(Payload object, PayloadParser parser) throws BadValueException {
    return parser.read(object, ObjectFields::read);
  }

  private static ObjectFields read(ValueCursor cursor) throws IOException, BadValueException {
    if (!cursor.isAt(JsonToken.START_OBJECT)) {
      throw PayloadParser.expected("an object", cursor);
    }
    Map<String, Member> members = new LinkedHashMap<>();
    for (String name = cursor.nextName(); name != null; name = cursor.nextName()) {
      cursor.next();
      if (members.put(name, memberAt(cursor)) != null) {
        throw PayloadParser.repeated(name);
      }
    }
    return new ObjectFields(members);
  }

  /** All, in their order. Nobody may change the map. */
  public Map<String, Member> members() {
    return members;
  }

  /** Whether the field is there, and is not null. */
  public boolean has(String name) {
    Member member = members.get(name);
    return member != null && !member.isNull();
  }

  /**
   * The name of the field that a column would read: this one, or else one in another letter case.
   */
  public @Nullable String spellingOf(String name) {
    return members.containsKey(name)
        ? name
        : members.keySet().stream().filter(name::equalsIgnoreCase).findFirst().orElse(null);
  }

  /** The field that a column of this name would read. */
  public @Nullable Member find(String name) {
    String spelling = spellingOf(name);
    return spelling == null ? null : members.get(spelling);
  }

  /** A scalar's text; empty if the field is absent, null or nested. */
  public String text(String name) {
    Member member = members.get(name);
    return member == null || member.text == null ? "" : member.text;
  }

  /** A field that must be an object; null if it is absent or null. */
  public @Nullable Payload object(String name) throws BadValueException {
    return payloadOf(name, JsonToken.START_OBJECT, "an object");
  }

  /** The fields of a field that must be an object; none if it is absent or null. */
  public ObjectFields fieldsOf(String name, PayloadParser parser) throws BadValueException {
    Payload object = object(name);
    try {
      return object == null ? NONE : of(object, parser);
    } catch (BadValueException e) {
      throw e.at(name);
    }
  }

  /** The elements of a field that must be an array; none if it is absent or null. */
  public List<Member> elementsOf(String name, int limit, PayloadParser parser)
      throws BadValueException {
    Payload array = payloadOf(name, JsonToken.START_ARRAY, "an array");
    if (array == null) {
      return List.of();
    }
    return parser.read(
        array,
        cursor -> {
          List<Member> elements = new ArrayList<>();
          while (cursor.next() != JsonToken.END_ARRAY) {
            if (elements.size() == limit) {
              throw new BadValueException(
                      "it has more than " + limit + " elements, which is the limit")
                  .at(name);
            }
            elements.add(memberAt(cursor));
          }
          return elements;
        });
  }

  /** These fields, with the others added or put in their place. */
  public ObjectFields with(Map<String, Member> others) {
    Map<String, Member> all = new LinkedHashMap<>(members);
    all.putAll(others);
    return new ObjectFields(all);
  }

  /** An object of these fields, with no schema. */
  public Payload toPayload(PayloadParser parser) throws BadValueException {
    TypedPayloadBuilder out = new TypedPayloadBuilder();
    try {
      out.startObject();
      for (Map.Entry<String, Member> member : members.entrySet()) {
        out.name(member.getKey());
        copy(member.getValue(), out, parser);
      }
      out.endObject();
    } catch (IOException e) {
      throw new BadValueException("the row passes a limit on its size");
    }
    return out.build(null, null);
  }

  /** Writes a field's value as it is. */
  public static void copy(Member member, ValueWriter out, PayloadParser parser) throws IOException {
    if (member.text != null && !member.token.isBoolean() && member.payload instanceof JsonPayload) {
      out.value(new TypedValue.Literal(member.token, member.text));
      return;
    }
    try (ValueCursor value = parser.open(member.payload)) {
      value.next();
      out.copy(value);
    }
  }

  private @Nullable Payload payloadOf(String name, JsonToken start, String kind)
      throws BadValueException {
    Member member = members.get(name);
    if (member == null || member.isNull()) {
      return null;
    } else if (member.token != start) {
      throw new BadValueException("expected " + kind).at(name);
    }
    return member.payload;
  }

  private static Member memberAt(ValueCursor cursor) throws IOException {
    JsonToken token = cursor.token();
    int start = cursor.position();
    String text = token.isScalarValue() && token != JsonToken.VALUE_NULL ? cursor.text() : null;
    cursor.skipChildren();
    return new Member(token, text, cursor.since(start));
  }
}
