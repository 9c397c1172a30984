package io.tidewater.jobs.pipeline.yaml.values;

import java.util.regex.Pattern;

/**
 * Tells from a property's name whether its value is secret or harmless. For many names, neither is
 * known.
 */
public final class SecretNames {
  private static final Pattern SECRET =
      Pattern.compile(
          "(?i)(.*[._-])?(password|secret|secret[._-](access[._-])?key|token|credential|authorization|jaas\\.config|user\\.info|(keystore|sse|api|access)[._-]?key|(account\\.key|sas-token|connection-string)(\\..*)?)");
  private static final Pattern HARMLESS =
      Pattern.compile(
          "name|type|prefix|.*-impl|.*[.-](region|location|type|enabled|ms|bytes|records)|(client|group)\\.id|s3\\.path-style-access|security\\.protocol|sasl\\.mechanism|truststore|keystore");
  private static final Pattern ADDRESS = Pattern.compile("warehouse|(.*[.-])?(ur[il]|endpoint)");

  /** Without a user or parameters. */
  private static final Pattern PLAIN_ADDRESS = Pattern.compile("[^@?;=]*");

  private static final Pattern ADDRESS_WITH_PASSWORD =
      Pattern.compile("(?i)://[^/@:\\s]*+:[^/@\\s]++@|[?&;]password=");

  private SecretNames() {}

  public static boolean holdsSecret(String name, String value) {
    return SECRET.matcher(name).matches() || ADDRESS_WITH_PASSWORD.matcher(value).find();
  }

  public static boolean isHarmless(String name, String value) {
    return HARMLESS.matcher(name).matches()
        || (ADDRESS.matcher(name).matches() && PLAIN_ADDRESS.matcher(value).matches());
  }
}
