package io.tidewater.operators.format.internal.values;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonParser.NumberType;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Walks through JSON text with Jackson's parser. Its positions are indexes in the text's array. */
public final class JsonCursor implements ValueCursor {
  private final JsonParser parser;
  private final JsonPayload text;

  JsonCursor(JsonParser parser, JsonPayload text) {
    this.parser = parser;
    this.text = text;
  }

  /** Moves to the first token. False if the text has none. */
  boolean begin() throws IOException {
    return parser.nextToken() != null;
  }

  /** Whether anything follows the value that has been read. */
  boolean hasMore() throws IOException {
    try {
      return parser.nextToken() != null;
    } catch (JsonProcessingException e) {
      return true;
    }
  }

  /** The current whole number, which must fit a long. */
  public long longValue() throws IOException {
    return parser.getLongValue();
  }

  @Override
  public JsonToken next() throws IOException {
    return parser.nextToken();
  }

  @Override
  public JsonToken token() {
    return parser.currentToken();
  }

  @Override
  public @Nullable String nextName() throws IOException {
    return parser.nextFieldName();
  }

  @Override
  public String name() throws IOException {
    return parser.currentName();
  }

  @Override
  public void skipChildren() throws IOException {
    parser.skipChildren();
  }

  @Override
  public JsonStreamContext context() {
    return parser.getParsingContext();
  }

  @Override
  public @Nullable TypedValue typed() {
    return null;
  }

  @Override
  public String text() throws IOException {
    return parser.getText();
  }

  @Override
  public char[] textCharacters() throws IOException {
    return parser.getTextCharacters();
  }

  @Override
  public int textOffset() throws IOException {
    return parser.getTextOffset();
  }

  @Override
  public int textLength() throws IOException {
    return parser.getTextLength();
  }

  @Override
  public NumberType wholeNumberType() throws IOException {
    return parser.getNumberType();
  }

  @Override
  public long tokenCount() {
    return parser.currentTokenCount();
  }

  @Override
  public int position() {
    return text.start() + (int) parser.currentTokenLocation().getByteOffset();
  }

  @Override
  public JsonPayload since(int position) throws IOException {
    parser.finishToken();
    int end = text.start() + (int) parser.currentLocation().getByteOffset();
    return new JsonPayload(text.json(), position, end, null);
  }

  @Override
  public JsonPayload skipValue() throws IOException {
    int start = position();
    skipChildren();
    return since(start);
  }

  @Override
  public void close() throws IOException {
    parser.close();
  }
}
