package io.tidewater.jobs.pipeline.many;

import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** The rule for a text that goes into a table's name, from a topic or from a record. */
public final class NameText {
  public static final int MAX_LENGTH = 128;

  static final String RULE =
      "from 1 to "
          + MAX_LENGTH
          + " of the letters a-z and A-Z, digits, '_', '-' and '.', with no '-' or '.' first";

  private static final Pattern LEGAL = Pattern.compile("\\w[\\w.-]{0," + (MAX_LENGTH - 1) + "}");

  private NameText() {}

  /** Why the text can name no table, if so. The reason does not repeat the text. */
  public static Optional<String> faultIn(String text) {
    return LEGAL.matcher(text).matches()
        ? Optional.empty()
        : Optional.of("A text that names a table must have " + RULE + ".");
  }

  /** A dot would begin another namespace, and Glue and Hive take neither hyphens nor capitals. */
  public static String inName(String text) {
    return text.toLowerCase(Locale.ROOT).replace('.', '_').replace('-', '_');
  }
}
