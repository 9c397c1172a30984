package io.tidewater.operators.decode;

import java.util.List;
import java.util.stream.Stream;

/**
 * The part of a Kafka record that a column is read from. A {@link Column#from} that leads into the
 * key or the headers begins with a step that is no field's name, so whatever looks for it in a
 * value finds nothing. Fingerprints hold these steps, so they must not change.
 */
public enum RecordPart {
  VALUE,
  KEY,
  HEADER;

  private static final String KEY_STEP = "\0key:";
  private static final String HEADER_STEP = "\0header";

  /** The {@code from} of a field of the Kafka key, or of the whole key if the path is empty. */
  public static List<String> inKey(RowShape.KeyFormat format, List<String> path) {
    return Stream.concat(Stream.of(KEY_STEP + format.name()), path.stream()).toList();
  }

  /** The {@code from} of a header. */
  public static List<String> inHeader(String name) {
    return List.of(HEADER_STEP, name);
  }

  /** The part that a {@code from} leads into. */
  public static RecordPart of(List<String> from) {
    String first = from.isEmpty() ? "" : from.get(0);
    return first.startsWith(KEY_STEP) ? KEY : first.equals(HEADER_STEP) ? HEADER : VALUE;
  }

  /** The path within that part. For a header, it is the header's name. */
  public static List<String> within(List<String> from) {
    return of(from) == VALUE ? from : from.subList(1, from.size());
  }

  /** A {@code from} as a message shows it. */
  public static String describe(List<String> from) {
    String path = String.join(".", within(from));
    return switch (of(from)) {
      case VALUE -> path;
      case KEY -> path.isEmpty() ? "the Kafka key" : path + " in the Kafka key";
      case HEADER -> "the header " + path;
    };
  }

  static RowShape.KeyFormat keyFormatOf(List<String> from) {
    return RowShape.KeyFormat.valueOf(from.get(0).substring(KEY_STEP.length()));
  }
}
