package io.tidewater.cli.topic;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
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
    String topic = null;
    List<Header> headers = new ArrayList<>();
    Set<String> given = new HashSet<>();
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      parser.nextToken();
      if (!name.startsWith("headers") && !given.add(name.replace("_base64", ""))) {
        throw new BadLineException("a key or value is given both as text and as base64");
      }
      switch (name) {
        case "key" -> key = bytes(parser, name);
        case "value" -> value = bytes(parser, name);
        case "key_base64" -> key = base64(parser, name);
        case "value_base64" -> value = base64(parser, name);
        case "partition" -> partition = partition(parser);
        case "headers", "headers_base64" -> addHeaders(parser, name, headers);
        case "topic" ->
            topic = parser.hasToken(JsonToken.VALUE_STRING) ? parser.getText() : skip(parser);
        case "table", "offset", "epoch", "reason" -> parser.skipChildren();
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
    return new InputRecord(key, value, partition, List.copyOf(headers), topic);
  }

  private static @Nullable String skip(JsonParser parser) throws IOException {
    parser.skipChildren();
    return null;
  }

  /** A repeated header is an array of its values. */
  private static void addHeaders(JsonParser parser, String field, List<Header> headers)
      throws IOException, BadLineException {
    String fault =
        "\"" + field + "\" must be an object whose values are strings, nulls or arrays of them";
    if (!parser.hasToken(JsonToken.START_OBJECT)) {
      throw new BadLineException(fault);
    }
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      boolean isRepeated = parser.nextToken() == JsonToken.START_ARRAY;
      while (!isRepeated || parser.nextToken() != JsonToken.END_ARRAY) {
        if (!parser.hasToken(JsonToken.VALUE_STRING) && !parser.hasToken(JsonToken.VALUE_NULL)) {
          throw new BadLineException(fault);
        }
        headers.add(
            new RecordHeader(
                name, field.equals("headers") ? bytes(parser, field) : base64(parser, field)));
        if (!isRepeated) {
          break;
        }
      }
    }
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
