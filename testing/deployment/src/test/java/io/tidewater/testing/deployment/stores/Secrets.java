package io.tidewater.testing.deployment.stores;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;

import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;

/** Makes secrets, and finds them again. */
final class Secrets {
  private final Map<String, List<String>> spellings = new ConcurrentHashMap<>();

  /** A new secret, which the quoting of URLs, JSON and YAML leaves as it is. */
  String make(String name) {
    String secret = "s" + UUID.randomUUID().toString().replace("-", "");
    byte[] bytes = secret.getBytes(ISO_8859_1);
    String hex = HexFormat.of().formatHex(bytes);
    // Less its first byte, big-endian text is also found in little-endian text.
    String wide = new String(secret.getBytes(UTF_16BE), ISO_8859_1).substring(1);
    List<String> all =
        new ArrayList<>(
            List.of(secret, wide, hex, HexFormat.of().withUpperCase().formatHex(bytes)));
    // In Base64 of a longer text, it may begin anywhere in a group of three bytes.
    for (int skipped = 0; skipped < 3; skipped++) {
      String groups = secret.substring(skipped, skipped + (secret.length() - skipped) / 3 * 3);
      all.add(Base64.getEncoder().encodeToString(groups.getBytes(ISO_8859_1)));
    }
    spellings.put(name, all);
    return secret;
  }

  /** The names of those that these bytes hold, in any spelling. */
  List<String> in(byte[] bytes) {
    String text = new String(bytes, ISO_8859_1);
    return spellings.entrySet().stream()
        .filter(secret -> secret.getValue().stream().anyMatch(text::contains))
        .map(Map.Entry::getKey)
        .sorted()
        .toList();
  }
}
