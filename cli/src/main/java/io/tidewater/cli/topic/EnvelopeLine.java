package io.tidewater.cli.topic;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Base64;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads a line of the form {@code {"key": "k", "value": "v", "partition": 0}}, or one that {@code
 * peek} printed.
 */
final class EnvelopeLine {
  private static final JsonFactory JSON =
      JsonFactory.builder().enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION).build();

  private EnvelopeLine() {}

  static InputRecord parse(byte[] line) throws BadLineException {
    String text = Utf8.decode(line).orElseThrow(() -> new BadLineException("it is not UTF-8"));
    try (JsonParser parser = JSON.createParser(text)) {
      if (parser.nextToken() != JsonToken.START_OBJECT) {
        throw new BadLineException("an envelope must be a JSON object");
      }
      InputRecord message = fields(parser);
      if (parser.nextToken() != null) {
        throw new BadLineException("there is more after the closing brace");
      }
      return message;
    } catch (JsonProcessingException e) {
      throw new BadLineException("it is not valid JSON: " + e.getOriginalMessage());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static InputRecord fields(JsonParser parser) throws IOException, BadLineException {
    byte[] key = null;
    byte[] value = null;
    Integer partition = null;
    Map<String, String> headers = Map.of();
    Set<String> given = new HashSet<>();
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      parser.nextToken();
      if (!given.add(name.replace("_base64", ""))) {
        throw new BadLineException("a key or value is given both as text and as base64");
      }
      switch (name) {
        case "key" -> key = bytes(parser, name);
        case "value" -> value = bytes(parser, name);
        case "key_base64" -> key = base64(parser, name);
        case "value_base64" -> value = base64(parser, name);
        case "partition" -> partition = partition(parser);
        case "headers" -> headers = headers(parser);
        case "topic", "offset", "epoch", "reason" -> parser.skipChildren();
        case "omitted" ->
            throw new BadLineException("its value was omitted, and null in its place could delete");
        default ->
            throw new BadLineException(
                "an envelope has \"key\", \"value\", \"partition\" and \"headers\", but no \""
                    + name
                    + "\"");
      }
    }
    if (!given.contains("value")) {
      // A null value can delete a row, so it has to be asked for.
      throw new BadLineException("\"value\" is missing; write null for a record without one");
    }
    return new InputRecord(key, value, partition, headers);
  }

  private static Map<String, String> headers(JsonParser parser)
      throws IOException, BadLineException {
    Map<String, String> headers = new LinkedHashMap<>();
    boolean isObject = parser.hasToken(JsonToken.START_OBJECT);
    while (isObject && parser.nextToken() == JsonToken.FIELD_NAME) {
      isObject = parser.nextToken() == JsonToken.VALUE_STRING;
      headers.put(parser.currentName(), parser.getText());
    }
    if (!isObject) {
      throw new BadLineException("\"headers\" must be an object whose values are strings");
    }
    return headers;
  }

  private static byte @Nullable [] bytes(JsonParser parser, String name)
      throws IOException, BadLineException {
    if (parser.hasToken(JsonToken.VALUE_NULL)) {
      return null;
    }
    if (!parser.hasToken(JsonToken.VALUE_STRING)) {
      throw new BadLineException("\"" + name + "\" must be a string or null");
    }
    return Utf8.encode(parser.getText())
        .orElseThrow(() -> new BadLineException("\"" + name + "\" has half a surrogate pair"));
  }

  private static byte @Nullable [] base64(JsonParser parser, String name)
      throws IOException, BadLineException {
    byte[] text = bytes(parser, name);
    try {
      return text == null ? null : Base64.getDecoder().decode(text);
    } catch (IllegalArgumentException e) {
      throw new BadLineException("\"" + name + "\" is not base64");
    }
  }

  private static @Nullable Integer partition(JsonParser parser)
      throws IOException, BadLineException {
    if (parser.hasToken(JsonToken.VALUE_NULL)) {
      return null;
    }
    if (!parser.hasToken(JsonToken.VALUE_NUMBER_INT)
        || parser.getNumberType() != JsonParser.NumberType.INT
        || parser.getIntValue() < 0) {
      throw new BadLineException("\"partition\" must be a partition's number, from 0, or null");
    }
    return parser.getIntValue();
  }
}
