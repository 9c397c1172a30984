package io.tidewater.cli.topic;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.util.List;

/**
 * Chooses how a file is split into records. A file is JSON Lines unless its only line begins an
 * array, or its first line leaves a bracket open and its second line is not a record of its own.
 *
 * <p>The second line is what tells a truncated first record from the start of a document.
 */
final class SplitterChoice {
  // A first line that does not end within this is too long to be a record.
  private static final int HEAD_BYTES = RecordSplitter.MAX_RECORD_BYTES + (1 << 16);
  private static final int BROKEN = -1;

  private SplitterChoice() {}

  static RecordSplitter split(InputStream text) throws IOException {
    byte[] head = text.readNBytes(HEAD_BYTES);
    InputStream all = new ByteArrayInputStream(head);
    if (head.length == HEAD_BYTES) {
      all = new SequenceInputStream(all, text);
    }
    // One character for each byte: only ASCII matters here.
    String start = new String(head, ISO_8859_1);
    List<String> lines =
        start.lines().map(String::strip).filter(line -> !line.isEmpty()).limit(3).toList();
    return isDocument(lines)
        ? new DocumentSplitter(all)
        : new LineSplitter(all, start.contains("\n") ? '\n' : '\r');
  }

  private static boolean isDocument(List<String> lines) {
    if (lines.size() < 2) {
      return !lines.isEmpty() && startsWithAny(lines.get(0), "[");
    }
    // Inside a document, a comma or a closing bracket follows every object.
    boolean secondIsRecord =
        startsWithAny(lines.get(1), "{")
            && lines.get(1).endsWith("}")
            && openBrackets(lines.get(1)) == 0
            && (lines.size() == 2 || !startsWithAny(lines.get(2), ",]}"));
    return startsWithAny(lines.get(0), "[{") && openBrackets(lines.get(0)) > 0 && !secondIsRecord;
  }

  /** Negative if the line closes too many, or ends inside a string, which JSON cannot continue. */
  private static int openBrackets(String line) {
    int open = 0;
    boolean inString = false;
    for (int i = 0; i < line.length(); i++) {
      switch (line.charAt(i)) {
        case '"' -> inString = !inString;
        case '\\' -> i++;
        case '{', '[' -> open += inString ? 0 : 1;
        case '}', ']' -> open -= inString ? 0 : 1;
        default -> {}
      }
    }
    return inString ? BROKEN : open;
  }

  private static boolean startsWithAny(String line, String characters) {
    return characters.indexOf(line.charAt(0)) >= 0;
  }
}
