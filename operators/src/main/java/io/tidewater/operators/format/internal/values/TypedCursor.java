package io.tidewater.operators.format.internal.values;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser.NumberType;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.json.JsonReadContext;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.RecordLimits;
import io.tidewater.operators.format.internal.values.LimitException.Limit;
import io.tidewater.operators.format.internal.values.TypedValue.DecimalValue;
import java.io.IOException;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/**
 * Walks through the items of a {@link TypedPayload}. Names and numbers have the same limits here as
 * in JSON text, so whether a record is taken does not depend on its encoding.
 */
final class TypedCursor implements ValueCursor {
  private static final int MAX_BYTES_PER_CHARACTER = 3;

  private final Object[] items;
  private final int start;
  private int index;
  private JsonToken token = JsonToken.NOT_AVAILABLE;
  private @Nullable TypedValue value;
  private JsonReadContext context = JsonReadContext.createRootContext(null);

  // The current token's text, once it has been asked for.
  private @Nullable String text;

  TypedCursor(Object[] items, int start) {
    this.items = items;
    this.start = start;
    this.index = start - 1;
  }

  @Override
  public JsonToken next() throws IOException {
    Object item = items[++index];
    value = null;
    text = null;
    if (item instanceof String name) {
      enterField(name);
    } else if (item instanceof JsonToken structure) {
      enter(structure);
    } else {
      enterScalar((TypedValue) item);
    }
    return token;
  }

  @Override
  public JsonToken token() {
    return token;
  }

  @Override
  public String name() {
    return (token.isStructStart() ? context.getParent() : context).getCurrentName();
  }

  @Override
  public void skipChildren() throws IOException {
    if (token.isStructStart()) {
      int depth = context.getNestingDepth();
      while (context.getNestingDepth() >= depth) {
        next();
      }
    }
  }

  @Override
  public JsonStreamContext context() {
    return context;
  }

  @Override
  public @Nullable TypedValue typed() {
    return value;
  }

  @Override
  public String text() {
    if (text == null) {
      text = value != null ? value.text() : isAt(JsonToken.FIELD_NAME) ? name() : token.asString();
    }
    return text;
  }

  @Override
  public char[] textCharacters() {
    return text().toCharArray();
  }

  @Override
  public int textOffset() {
    return 0;
  }

  @Override
  public int textLength() {
    return text().length();
  }

  @Override
  public NumberType wholeNumberType() {
    int bits = new BigInteger(text()).bitLength();
    return bits < Integer.SIZE
        ? NumberType.INT
        : bits < Long.SIZE ? NumberType.LONG : NumberType.BIG_INTEGER;
  }

  @Override
  public long tokenCount() {
    return index + 1L - start;
  }

  @Override
  public int position() {
    return index;
  }

  @Override
  public Payload since(int position) {
    return new TypedPayload(items, position, index + 1, null, null);
  }

  @Override
  public void close() {}

  private void enterField(String name) throws IOException {
    if (name.length() > RecordLimits.NAME_BYTES / MAX_BYTES_PER_CHARACTER) {
      Limit.NAME.require(name.getBytes(UTF_8).length);
    }
    token = JsonToken.FIELD_NAME;
    context.setCurrentName(name);
  }

  private void enter(JsonToken structure) {
    token = structure;
    if (structure.isStructEnd()) {
      context = context.clearAndGetParent();
      return;
    }
    countElement();
    if (structure == JsonToken.START_OBJECT) {
      context = context.createChildObjectContext(0, 0);
    } else if (structure == JsonToken.START_ARRAY) {
      context = context.createChildArrayContext(0, 0);
    }
  }

  private void enterScalar(TypedValue scalar) throws LimitException {
    value = scalar;
    token = scalar.token();
    countElement();
    if (scalar instanceof DecimalValue
        && token.isNumeric()
        && scalar.maxJsonBytes() > RecordLimits.NUMBER_LENGTH) {
      Limit.NUMBER.require(text().chars().filter(Character::isDigit).count());
    }
  }

  private void countElement() {
    if (context.inArray()) {
      // This is how Jackson's context advances its index.
      var unused = context.expectComma();
    }
  }
}
