package io.tidewater.cli.init.fields;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import io.tidewater.cli.init.fields.SampleNode.Fields;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.RecordLimits;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads records into trees, and refuses those that no pipeline would take. */
public final class SampleNodeReader {
  private static final int MAX_TOKENS = 1_000_000;
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(RecordLimits.DEPTH)
                  .maxNumberLength(RecordLimits.NUMBER_LENGTH)
                  .maxTokenCount(MAX_TOKENS)
                  .build())
          .build();

  private long values;

  /** How many values it has read, which is what their memory depends on. */
  public long values() {
    return values;
  }

  public Fields read(Payload payload) throws BadValueException {
    try (JsonParser parser = JSON.createParser(text(payload))) {
      if (parser.nextToken() != JsonToken.START_OBJECT) {
        throw new BadValueException("it is not a JSON object");
      }
      Fields record = fields(parser);
      if (parser.nextToken() != null) {
        throw new BadValueException("there is text after the closing brace");
      }
      return record;
    } catch (StreamConstraintsException e) {
      throw new BadValueException("it is too large or too deeply nested");
    } catch (CharacterCodingException e) {
      throw new BadValueException("it is not UTF-8");
    } catch (IOException e) {
      throw new BadValueException("it is not valid JSON");
    }
  }

  private static String text(Payload payload) throws CharacterCodingException {
    var bytes = payload.toJson();
    String text = UTF_8.newDecoder().decode(bytes).toString();
    return text.startsWith("\uFEFF") ? text.substring(1) : text;
  }

  private SampleNode value(JsonParser parser) throws IOException, BadValueException {
    values++;
    return switch (parser.currentToken()) {
      case START_OBJECT -> fields(parser);
      case START_ARRAY -> items(parser);
      case VALUE_NULL -> SampleNode.NULL;
      default ->
          new SampleNode.Scalar(whole(parser.getText()), parser.hasToken(JsonToken.VALUE_STRING));
    };
  }

  private Fields fields(JsonParser parser) throws IOException, BadValueException {
    Map<String, SampleNode> fields = new LinkedHashMap<>();
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      parser.nextToken();
      if (fields.put(whole(name), value(parser)) != null) {
        throw new BadValueException("a field is given twice");
      }
    }
    return new Fields(fields);
  }

  private SampleNode items(JsonParser parser) throws IOException, BadValueException {
    List<SampleNode> items = new ArrayList<>();
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      items.add(value(parser));
    }
    return new SampleNode.Items(items);
  }

  private static String whole(String text) throws BadValueException {
    if (text.codePoints().anyMatch(each -> Character.getType(each) == Character.SURROGATE)) {
      throw new BadValueException("it has half a surrogate pair");
    }
    return text;
  }
}
