package io.tidewater.cli.topic;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Tells JSON Lines from a JSON document: an array, or objects that span lines. Any line of JSON
 * Lines may be bad, the first too, so it takes more than the first character.
 */
final class Layout {
  // A first value that does not end within this is too long for a line.
  private static final int HEAD_BYTES = Splitter.MAX_RECORD_BYTES + (1 << 16);
  private static final int LINES_TO_JUDGE = 200;
  private static final JsonFactory JSON = new JsonFactory();

  private static final Pattern OPENS_DOCUMENT =
      Pattern.compile("\\[\\s*+\\{|\\{[ \\t\\r]*+\\n\\s*+\"");
  private static final Pattern HOLDS_RECORDS = Pattern.compile("\\{|^\\[\\s*+]$");
  private static final Pattern UNMARKED_UTF_16 = Pattern.compile("\\x00?[\\[{]\\x00[\\s\"{]\\x00");

  private Layout() {}

  static Splitter split(InputStream text) throws IOException {
    byte[] head = text.readNBytes(HEAD_BYTES);
    // One character for each byte: only ASCII matters here.
    String start = new String(head, ISO_8859_1).stripLeading();
    if (UNMARKED_UTF_16.matcher(start).lookingAt()) {
      throw new IOException("it looks like UTF-16 without a byte order mark; save it as UTF-8");
    }
    InputStream all = new ByteArrayInputStream(head);
    if (head.length == HEAD_BYTES) {
      all = new SequenceInputStream(all, text);
    }
    if (isDocument(start)) {
      return new DocumentSplitter(all);
    }
    boolean endsInCarriageReturns = !start.contains("\n") && start.contains("}\r{");
    return new LineSplitter(all, endsInCarriageReturns ? '\r' : '\n');
  }

  private static boolean isDocument(String text) throws IOException {
    if (!text.startsWith("[") && !text.startsWith("{")) {
      return false;
    }
    int end;
    try (JsonParser parser = JSON.createParser(text)) {
      parser.nextToken();
      parser.skipChildren();
      end = (int) parser.currentLocation().getCharOffset();
    } catch (JsonProcessingException e) {
      return OPENS_DOCUMENT.matcher(text).lookingAt() && !goesOnAsLines(text);
    }
    String first = text.substring(0, end);
    return first.contains("\n")
        || (first.startsWith("[")
            && text.substring(end).isBlank()
            && HOLDS_RECORDS.matcher(first).find());
  }

  /** Whether at least half of the lines after the first are whole objects. */
  private static boolean goesOnAsLines(String text) {
    List<String> lines =
        text.lines()
            .skip(1)
            .map(String::strip)
            .filter(line -> !line.isEmpty())
            .limit(LINES_TO_JUDGE)
            .toList();
    long whole = lines.stream().filter(line -> line.startsWith("{") && line.endsWith("}")).count();
    boolean closesArray = !lines.isEmpty() && lines.get(lines.size() - 1).equals("]");
    return whole > 0 && 2 * whole >= lines.size() && !closesArray;
  }
}
