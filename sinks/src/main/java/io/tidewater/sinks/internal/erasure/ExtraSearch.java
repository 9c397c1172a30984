package io.tidewater.sinks.internal.erasure;

import java.io.IOException;
import java.io.StringWriter;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import org.apache.iceberg.shaded.com.fasterxml.jackson.core.JsonFactory;
import org.apache.iceberg.shaded.com.fasterxml.jackson.core.JsonGenerator;
import org.apache.iceberg.shaded.com.fasterxml.jackson.core.JsonParser;
import org.apache.iceberg.shaded.com.fasterxml.jackson.core.JsonStreamContext;
import org.apache.iceberg.shaded.com.fasterxml.jackson.core.JsonToken;
import org.apache.iceberg.shaded.com.fasterxml.jackson.core.StreamReadConstraints;
import org.apache.iceberg.shaded.com.fasterxml.jackson.core.StreamWriteConstraints;
import org.jspecify.annotations.Nullable;

/**
 * Finds subjects in {@code _extra}. One under its column's name is that column's value, which makes
 * the row the subject's. One anywhere else is only mentioned, in a row that may be another's.
 */
final class ExtraSearch {
  /** What a record got past the decoder with must not hide a subject here. */
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(Integer.MAX_VALUE)
                  .maxNumberLength(Integer.MAX_VALUE)
                  .maxStringLength(Integer.MAX_VALUE)
                  .maxNameLength(Integer.MAX_VALUE)
                  .build())
          .streamWriteConstraints(
              StreamWriteConstraints.builder().maxNestingDepth(Integer.MAX_VALUE).build())
          .build();

  private interface Test {
    boolean holdsAt(JsonParser json) throws IOException;
  }

  private final Collection<BannedColumn> columns;

  ExtraSearch(Collection<BannedColumn> columns) {
    this.columns = columns;
  }

  /** Whether it keeps a subject as the value of the subject's column. */
  boolean keepsSubject(String extra) {
    return any(extra, this::isOwnValue);
  }

  /**
   * Whether any name or value stands for a subject. Text that is cut short is searched up to there.
   */
  boolean mentionsSubject(String extra) {
    return any(extra, this::isSubject);
  }

  /**
   * The text without the fields that mention a subject; null if nothing is left, or it is no JSON.
   */
  @Nullable String withoutMentions(String extra) {
    StringWriter text = new StringWriter();
    try (JsonParser in = JSON.createParser(extra);
        JsonGenerator out = JSON.createGenerator(text)) {
      while (in.nextToken() != null) {
        if (in.hasToken(JsonToken.FIELD_NAME)) {
          copyField(in, out);
        } else if (isSubject(in)) {
          // The other elements of a list keep their places.
          out.writeNull();
        } else {
          copy(in, out);
        }
      }
    } catch (IOException notJson) {
      return null;
    }
    return text.toString().equals("{}") ? null : text.toString();
  }

  private void copyField(JsonParser in, JsonGenerator out) throws IOException {
    String name = in.currentName();
    boolean isNamedAfterSubject = isSubject(in);
    in.nextToken();
    if (isNamedAfterSubject || isSubject(in)) {
      in.skipChildren();
    } else {
      out.writeFieldName(name);
      copy(in, out);
    }
  }

  private static void copy(JsonParser in, JsonGenerator out) throws IOException {
    if (in.currentToken().isNumeric()) {
      out.writeNumber(in.getText());
    } else {
      out.copyCurrentEvent(in);
    }
  }

  private boolean isSubject(JsonParser json) throws IOException {
    JsonToken token = json.currentToken();
    if (token == JsonToken.FIELD_NAME || token == JsonToken.VALUE_STRING || token.isNumeric()) {
      String field = fieldAround(json);
      for (BannedColumn column : columns) {
        if (column.isMentionedBy(field, json.getText())) {
          return true;
        }
      }
    }
    return false;
  }

  /** The name of the nearest field that holds the current value. A name is never a measure. */
  private static String fieldAround(JsonParser json) {
    JsonStreamContext level = json.hasToken(JsonToken.FIELD_NAME) ? null : json.getParsingContext();
    while (level != null && !level.inObject()) {
      level = level.getParent();
    }
    return level == null ? "" : level.getCurrentName();
  }

  private boolean isOwnValue(JsonParser json) throws IOException {
    if (json.hasToken(JsonToken.VALUE_STRING) || json.currentToken().isNumeric()) {
      String path = pathOf(json.getParsingContext());
      for (BannedColumn column : columns) {
        if (column.isNamed(path) && column.hasText(json.getText())) {
          return true;
        }
      }
    }
    return false;
  }

  private static String pathOf(JsonStreamContext innermost) {
    Deque<String> names = new ArrayDeque<>();
    for (JsonStreamContext level = innermost; level != null; level = level.getParent()) {
      if (level.inObject()) {
        names.addFirst(level.getCurrentName());
      }
    }
    return String.join(".", names);
  }

  private static boolean any(String extra, Test test) {
    try (JsonParser json = JSON.createParser(extra)) {
      while (json.nextToken() != null) {
        if (test.holdsAt(json)) {
          return true;
        }
      }
      return false;
    } catch (IOException notJson) {
      return false;
    }
  }
}
