package io.tidewater.jobs.pipeline.yaml.connections;

import io.tidewater.jobs.pipeline.yaml.values.Template;
import io.tidewater.operators.format.internal.rules.Tokens;
import java.util.Map;

/** The key of tokens and of erased subjects' hashes, which is never in the pipeline file. */
public final class HashSecret {
  public static final String VARIABLE = "TIDEWATER_SECRET";
  public static final String FILE_VARIABLE = VARIABLE + "_FILE";

  private HashSecret() {}

  /** Empty if there is none. Throws an {@link IllegalStateException} that says what is wrong. */
  public static String in(Map<String, String> environment) {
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
  public static String checkOf(String secret) {
    return secret.isEmpty() ? "" : new Tokens(secret).of(VARIABLE);
  }
}
