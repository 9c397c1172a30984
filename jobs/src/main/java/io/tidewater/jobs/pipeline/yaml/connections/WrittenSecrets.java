package io.tidewater.jobs.pipeline.yaml.connections;

import io.tidewater.jobs.pipeline.yaml.values.SecretNames;
import io.tidewater.jobs.pipeline.yaml.values.Template;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Tells whether a property has a secret itself, and not only the name of a variable or file. */
final class WrittenSecrets {
  /** Stands for what a variable or a file gives. */
  private static final String FILLED_IN = "\0";

  private static final Pattern OTHER_NAMES =
      Pattern.compile(
          "(?i).*(password|passwd|passphrase|[._-]pass|pwd|secret|token|(private|cryption)[._-]?key)");
  private static final Pattern IN_ADDRESS = Pattern.compile("://[^/@:\\s]*+:[^/@\\s\\x00]++@");
  private static final Pattern AS_PARAMETER =
      Pattern.compile(
          "(?i)(password|passwd|pwd|secret|token|signature|[?&]sig|(access|api|account)[._-]?key)\\s*+=\\s*+[\"']?+(?!true\\b|false\\b)[^\"'\\s;&\\x00]++(?!\\x00)");

  private WrittenSecrets() {}

  static boolean isIn(String name, Template template) {
    String text =
        template.pieces().stream()
            .map(piece -> piece instanceof Template.Literal literal ? literal.text() : FILLED_IN)
            .collect(Collectors.joining())
            .strip();
    if (IN_ADDRESS.matcher(text).find() || AS_PARAMETER.matcher(text).find()) {
      return true;
    }
    // A login module may need no secret, as with Kerberos. In "id:secret", the last part is one.
    boolean isSecret =
        !name.endsWith("jaas.config")
            && (SecretNames.holdsSecret(name, "") || OTHER_NAMES.matcher(name).matches());
    return isSecret
        && !text.matches("|true|false")
        && !text.substring(text.lastIndexOf(':') + 1).contains(FILLED_IN);
  }
}
