package io.tidewater.sinks.catalog;

import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.jdbc.JdbcCatalog;

/** What a catalog with a {@code jdbc:} URI needs before Iceberg connects to it. */
final class JdbcSettings {
  private static final String DRIVER = JdbcCatalog.PROPERTY_PREFIX;
  private static final Pattern USER_PART =
      Pattern.compile("(jdbc:[\\w:-]+://)([^:/?;]*):([^/?;]*)@(.*)", Pattern.DOTALL);
  private static final Pattern PASSWORD =
      Pattern.compile("(?is)(\\w*(?:password|pwd|secret|token))=(.*)");
  private static final Pattern AFTER_SEMICOLON =
      Pattern.compile("(?is);(\\w*(?:password|pwd|secret|token))=(?:\\{((?:[^}]|}})*)}|([^;]*))");

  private JdbcSettings() {}

  /** Moves passwords from the URI, which Iceberg repeats in its errors, to the driver's options. */
  static void movePasswords(Map<String, String> properties, String uri) {
    int query = uri.indexOf('?');
    int semicolon = uri.indexOf(';');
    String bare =
        query >= 0 && (semicolon < 0 || query < semicolon)
            ? uri.substring(0, query) + withoutPasswords(uri.substring(query + 1), properties)
            : AFTER_SEMICOLON
                .matcher(uri)
                .replaceAll(
                    option -> {
                      String quoted = option.group(2);
                      properties.put(
                          DRIVER + option.group(1),
                          quoted == null ? option.group(3) : quoted.replace("}}", "}"));
                      return "";
                    });
    Matcher user = USER_PART.matcher(bare);
    if (user.matches()) {
      properties.put(DRIVER + "user", decode(user.group(2).replace("+", "%2B")));
      properties.put(DRIVER + "password", decode(user.group(3).replace("+", "%2B")));
      bare = user.group(1) + user.group(4);
    }
    properties.put(CatalogProperties.URI, bare);
  }

  /** Lets a job outlive a PostgreSQL server that restarts, or that vanishes without a word. */
  static void addDefaults(Map<String, String> properties, String uri) {
    if (uri.startsWith("jdbc:postgresql:")) {
      // The driver would wait for an answer for ever, and no interrupt ends that.
      properties.putIfAbsent(DRIVER + "socketTimeout", "60");
      // The session was ended: by a shutdown, a crash or an administrator, or for being idle.
      properties.putIfAbsent("retryable_status_codes", "57P01,57P02,57P05");
    }
  }

  /**
   * A driver registers itself when it is loaded. {@code DriverManager} looks for drivers only once
   * in a process, and so misses those in the jar of a Flink job.
   */
  static void loadDriver(String uri) {
    for (Driver driver : ServiceLoader.load(Driver.class, JdbcCatalog.class.getClassLoader())) {
      try {
        if (driver.acceptsURL(uri)) {
          return;
        }
      } catch (SQLException malformed) {
        // The driver says so again when Iceberg connects.
        return;
      }
    }
  }

  private static String withoutPasswords(String query, Map<String, String> properties) {
    StringJoiner rest = new StringJoiner("&", "?", "").setEmptyValue("");
    for (String option : query.split("&", -1)) {
      Matcher password = PASSWORD.matcher(option);
      if (password.matches()) {
        properties.put(DRIVER + password.group(1), decode(password.group(2)));
      } else {
        rest.add(option);
      }
    }
    return rest.toString();
  }

  @SuppressWarnings("UnusedException") // The cause quotes the password.
  private static String decode(String text) {
    try {
      return URLDecoder.decode(text, StandardCharsets.UTF_8);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "The password in the catalog's uri is not URL-encoded. Give it as jdbc.password instead.");
    }
  }
}
