package io.tidewater.jobs.pipeline;

import io.tidewater.operators.decode.Tokens;
import java.util.Map;

/** The key of tokens and of erased subjects' hashes, which is never in the pipeline file. */
final class HashSecret {
  static final String VARIABLE = "TIDEWATER_SECRET";
  static final String FILE_VARIABLE = VARIABLE + "_FILE";

  private HashSecret() {}

  /** Empty if there is none. Throws an {@link IllegalStateException} that says what is wrong. */
  static String in(Map<String, String> environment) {
    String text = environment.getOrDefault(VARIABLE, "");
    String file = environment.getOrDefault(FILE_VARIABLE, "");
    if (file.isEmpty()) {
      return text;
    }
    if (!text.isEmpty()) {
      throw new IllegalStateException(VARIABLE + " and " + FILE_VARIABLE + " are both set");
    }
    return new Template.Contents(file).fillIn(environment);
  }

  /** Tells one secret from another, and does not give it away. */
  static String checkOf(String secret) {
    return secret.isEmpty() ? "" : new Tokens(secret).of(VARIABLE);
  }
}
