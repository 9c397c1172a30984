package io.tidewater.jobs.pipeline.yaml.connections;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.yaml.values.Option;
import io.tidewater.jobs.pipeline.yaml.values.Options;
import io.tidewater.jobs.pipeline.yaml.values.Problems;
import io.tidewater.jobs.pipeline.yaml.values.Spelling;
import io.tidewater.jobs.pipeline.yaml.values.Value;
import io.tidewater.operators.avro.BearerAccess;
import io.tidewater.operators.avro.RegistryAccess;
import java.net.URLDecoder;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads {@code source.schema-registry}. No message shows a value, as any may hold a password. */
public final class RegistryReader {
  public static final List<String> NAMES =
      List.of(
          "url",
          "username",
          "password",
          "truststore",
          "truststore-password",
          "keystore",
          "keystore-password",
          "token",
          "token-url",
          "client-id",
          "client-secret",
          "scope",
          "logical-cluster",
          "identity-pool");

  private static final String BEARER_SOURCE = "bearer.auth.credentials.source";
  private static final String USER_INFO = "basic.auth.user.info";
  private static final String CREDENTIALS_SOURCE = "basic.auth.credentials.source";
  // As Confluent's clients spell them, with or without the prefix.
  private static final String PREFIX = "schema.registry.";
  private static final Map<String, String> OTHER_NAMES =
      Map.ofEntries(
          Map.entry("user", "username"),
          Map.entry("ssl.truststore.location", "truststore"),
          Map.entry("ssl.truststore.password", "truststore-password"),
          Map.entry("ssl.keystore.location", "keystore"),
          Map.entry("ssl.keystore.password", "keystore-password"),
          Map.entry("bearer.auth.token", "token"),
          Map.entry("bearer.auth.issuer.endpoint.url", "token-url"),
          Map.entry("bearer.auth.client.id", "client-id"),
          Map.entry("bearer.auth.client.secret", "client-secret"),
          Map.entry("bearer.auth.scope", "scope"),
          Map.entry("bearer.auth.logical.cluster", "logical-cluster"),
          Map.entry("bearer.auth.identity.pool.id", "identity-pool"));

  private static final Pattern URL = Pattern.compile("(?is)(https?://)(?:(.*)@)?([^@]*)");
  private static final Pattern ADDRESS =
      Pattern.compile(
          "(?:[\\w.-]++|\\[[\\p{XDigit}:.]++])(?::\\d{1,5})?(?:/(?:[\\w.~/:+=-]|%\\p{XDigit}{2})*+)?");
  private static final String EXAMPLE = Option.SCHEMA_REGISTRY.example();

  private final Value block;
  private final Map<String, Value> settings = new HashMap<>();

  private RegistryReader(Value block) {
    this.block = block;
  }

  /** The registry; null if nothing uses one, or after a mistake. */
  public static @Nullable RegistryAccess read(Options options, Pipeline.Format format) {
    return read(options, RegistryNeed.of(options, format));
  }

  /** The registry, for a pipeline that is known to need one or not. */
  public static @Nullable RegistryAccess read(Options options, RegistryNeed need) {
    Value block =
        options.stated(Option.SCHEMA_REGISTRY).filter(value -> !isEmpty(value)).orElse(null);

    if (block == null) {
      if (need.lack() != null && !options.isExcused(Option.SCHEMA_REGISTRY)) {
        options
            .implied(Option.SCHEMA_REGISTRY, "")
            .reject("is missing or empty, but " + need.lack(), EXAMPLE);
      }
      return null;
    }
    if (need == RegistryNeed.NONE && !options.isExcused(Option.FORMAT)) {
      block.reject(
          "is only for Avro and other formats with schemas in a registry",
          "remove it, or change source.format");
      return null;
    }
    return new RegistryReader(block).read();
  }

  /** From settings that were checked in the file, and have been filled in afresh. */
  static @Nullable RegistryAccess read(Map<String, String> settings) {
    Problems problems = new Problems("the pipeline file", "");
    String path = Option.SCHEMA_REGISTRY.path();
    Map<String, Value> entries = new LinkedHashMap<>();
    settings.forEach(
        (name, text) ->
            entries.put(name, new Value(path + "." + name, 0, new Value.Text(text, ""), problems)));
    RegistryAccess access =
        new RegistryReader(new Value(path, 0, new Value.Entries(entries), problems)).read();
    problems.throwIfAny();
    return access;
  }

  private static boolean isEmpty(Value value) {
    return value.isBlank()
        || (value.content() instanceof Value.Entries map
            && map.entries().values().stream().allMatch(Value::isBlank));
  }

  static String textOf(@Nullable Value value) {
    return value != null && value.content() instanceof Value.Text scalar ? scalar.text() : "";
  }

  private @Nullable RegistryAccess read() {
    boolean understood = true;
    if (block.content() instanceof Value.Text) {
      settings.put("url", block);
    } else {
      Optional<Map<String, Value>> entries = block.entries(EXAMPLE);
      understood = entries.isPresent();
      for (Map.Entry<String, Value> entry : entries.orElse(Map.of()).entrySet()) {
        understood &= accept(entry.getKey(), entry.getValue());
      }
    }
    if (!understood) {
      return null;
    }
    String url = url();
    requireBeside("password", "username");
    requireBeside("truststore-password", "truststore");
    requireBeside("keystore-password", "keystore");
    return new RegistryAccess(
        url,
        text("username"),
        text("password"),
        text("truststore"),
        text("truststore-password"),
        text("keystore"),
        text("keystore-password"),
        bearer());
  }

  private BearerAccess bearer() {
    requireBeside("token-url", "client-id");
    requireBeside("client-id", "client-secret");
    requireBeside("client-secret", "token-url");
    requireBeside("scope", "token-url");
    List<String> ways =
        Stream.of("username", "token", "token-url").filter(settings::containsKey).toList();
    if (ways.size() > 1) {
      block.reject("has both " + ways.get(0) + " and " + ways.get(1), "keep one way to log in");
    }
    String issuer = text("token-url").strip();
    Value stated = settings.get("token-url");
    Matcher parts = URL.matcher(issuer);
    if (stated != null
        && (!parts.matches()
            || parts.group(2) != null
            || !ADDRESS.matcher(parts.group(3)).matches())) {
      stated.reject(
          "is not an http or https address without credentials or a query",
          "for example: https://login.example.com/oauth2/token");
    }
    return new BearerAccess(
        text("token"),
        issuer,
        text("client-id"),
        text("client-secret"),
        text("scope"),
        text("logical-cluster"),
        text("identity-pool"));
  }

  private boolean accept(String key, Value value) {
    String bare = key.startsWith(PREFIX) ? key.substring(PREFIX.length()) : key;
    String name = OTHER_NAMES.getOrDefault(bare, bare);
    if (!NAMES.contains(name)
        && !List.of(USER_INFO, CREDENTIALS_SOURCE, BEARER_SOURCE).contains(name)) {
      rejectUnknown(key, value);
      return false;
    }
    if (value.isBlank()) {
      return true;
    }
    String text = value.text("put the value in quotes").orElse(null);
    if (text == null) {
      return false;
    }
    if (name.equals(USER_INFO)) {
      setCredentials(value, text, UnaryOperator.identity());
    } else if (name.equals(BEARER_SOURCE)) {
      if (!text.matches("(?i)STATIC_TOKEN|OAUTHBEARER")) {
        value.reject(
            "is neither STATIC_TOKEN nor OAUTHBEARER", "remove it, and give token or token-url");
      }
    } else if (!name.equals(CREDENTIALS_SOURCE)) {
      set(name, value);
    } else if (!text.equalsIgnoreCase("USER_INFO") && !text.equalsIgnoreCase("URL")) {
      value.reject("is neither USER_INFO nor URL", "remove it, and give username and password");
    }
    return true;
  }

  private void rejectUnknown(String key, Value value) {
    // YAML makes a name of password:text, and of what follows a comma between braces.
    if (value.content() == Value.Nothing.EMPTY || key.contains(":")) {
      block
          .problems()
          .add(
              value.line(),
              block.path() + " has an entry that is not name: value",
              "put a space after the colon, and quotes around a value with a comma");
    } else {
      block
          .problems()
          .add(
              value.line(),
              "unknown option " + Value.quote(value.path()),
              Spelling.suggest(key, NAMES));
    }
  }

  private String url() {
    Value value = settings.get("url");
    if (value == null) {
      block.reject("has no url", EXAMPLE);
      return "";
    }
    Matcher parts = URL.matcher(textOf(value).strip());
    if (!parts.matches()
        || !ADDRESS.matcher(parts.group(3)).matches()
        || textOf(value).matches("(?is).*,\\s*https?://.*")) {
      value.reject("is not one http or https address", "for example: https://registry:8081");
      return "";
    }
    if (parts.group(2) != null) {
      try {
        // A plus stands for a space only in forms.
        setCredentials(
            value, parts.group(2), text -> URLDecoder.decode(text.replace("+", "%2B"), UTF_8));
      } catch (IllegalArgumentException e) {
        value.reject(
            "has a % in its credentials that begins no escape",
            "write %25, or give username and password");
      }
    }
    return parts.group(1).toLowerCase(Locale.ROOT) + parts.group(3).replaceFirst("/++$", "");
  }

  private void setCredentials(Value at, String both, UnaryOperator<String> decoder) {
    int colon = both.indexOf(':');
    if (colon < 1) {
      at.reject("has credentials that are not user:password", "give username and password");
    } else if (settings.containsKey("username") || settings.containsKey("password")) {
      at.reject("gives the credentials a second time", "keep one of the two");
    } else {
      settings.put("username", at.part(decoder.apply(both.substring(0, colon))));
      settings.put("password", at.part(decoder.apply(both.substring(colon + 1))));
    }
  }

  private void set(String name, Value value) {
    if (settings.putIfAbsent(name, value) != null) {
      value.reject("gives the " + name + " a second time", "keep one of the two");
    }
  }

  private void requireBeside(String name, String other) {
    Value value = settings.get(name);
    if (value != null && !settings.containsKey(other)) {
      value.reject("has no " + other + " beside it", "give both, or neither");
    }
  }

  private String text(String name) {
    return textOf(settings.get(name));
  }
}
