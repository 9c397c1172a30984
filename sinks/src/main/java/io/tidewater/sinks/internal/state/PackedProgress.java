package io.tidewater.sinks.internal.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import io.tidewater.sinks.model.LongProperty;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Base64;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/**
 * The entries of a table's progress, divided into those that stay readable and the bulky ones.
 * Every snapshot repeats its summary in the metadata file, so the bulky ones stay out of it.
 *
 * @param packed the bulky entries as compressed text; empty if all stay readable
 */
public record PackedProgress(Map<String, String> readable, String packed) {
  /** The {@link LongProperty} with the packed entries. */
  public static final String KEY = StoredProgress.PREFIX + "packed";

  /** The version of progress that has packed entries. An earlier release must not overlook them. */
  public static final String VERSION = "2";

  /** Hive copies a whole summary into one property, and Iceberg's own entries need room too. */
  private static final int MAX_READABLE = 3000;

  private static final int MAX_READABLE_KIND = 300;

  /** Hive's limit on a property's name. */
  private static final int MAX_KEY = 255;

  /** What entries have in common that differ only in their topic, partition or pass. */
  private static final Pattern KIND =
      Pattern.compile(
          Pattern.quote(StoredProgress.PREFIX)
              + "\\w+\\.(offsets|epoch|topic-id|count\\.pass-|(mark|note)\\.[^.]+)");

  public static PackedProgress of(Map<String, String> entries) {
    boolean isLarge = sizeOf(entries.entrySet()) > MAX_READABLE;
    Map<String, String> readable = new TreeMap<>(entries);
    Map<String, String> bulky = new TreeMap<>();
    for (List<Map.Entry<String, String>> kind :
        entries.entrySet().stream().collect(groupingBy(entry -> kindOf(entry.getKey()))).values()) {
      boolean isBulky = isLarge && sizeOf(kind) > limitOf(kind.get(0).getKey());
      for (Map.Entry<String, String> entry : kind) {
        if (isBulky || entry.getKey().length() > MAX_KEY) {
          bulky.put(entry.getKey(), entry.getValue());
          readable.remove(entry.getKey());
        }
      }
    }
    if (bulky.isEmpty()) {
      return new PackedProgress(readable, "");
    }
    readable.put(StoredProgress.VERSION_KEY, VERSION);
    return new PackedProgress(readable, compress(bulky));
  }

  /** The packed entries as properties. */
  public Map<String, String> pieces() {
    return packed.isEmpty() ? Map.of() : LongProperty.split(KEY, packed);
  }

  /** All entries, given the readable ones and the {@link #pieces}. */
  public static Map<String, String> unpack(Map<String, String> stored) {
    Map<String, String> entries = new TreeMap<>(stored);
    entries.keySet().removeIf(key -> key.startsWith(KEY));
    byte[] bytes = Base64.getDecoder().decode(LongProperty.read(stored, KEY));
    try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(bytes))) {
      new String(in.readAllBytes(), UTF_8)
          .lines()
          .map(line -> line.split("=", 2))
          .forEach(
              pair ->
                  entries.put(
                      URLDecoder.decode(pair[0], UTF_8), URLDecoder.decode(pair[1], UTF_8)));
    } catch (IOException e) {
      throw new IllegalArgumentException("the packed ones cannot be read", e);
    }
    return entries;
  }

  private static String compress(Map<String, String> entries) {
    String lines =
        entries.entrySet().stream()
            .map(
                entry ->
                    URLEncoder.encode(entry.getKey(), UTF_8)
                        + "="
                        + URLEncoder.encode(entry.getValue(), UTF_8))
            .collect(joining("\n"));
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(bytes)) {
      out.write(lines.getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Base64.getEncoder().encodeToString(bytes.toByteArray());
  }

  /** An entry of the table as a whole does not grow, and commands read it from the properties. */
  private static int limitOf(String key) {
    return key.indexOf('.', StoredProgress.PREFIX.length()) < 0 ? MAX_READABLE : MAX_READABLE_KIND;
  }

  private static String kindOf(String key) {
    Matcher kind = KIND.matcher(key);
    return kind.lookingAt() ? kind.group() : key;
  }

  /** As JSON, where each entry has four quotes, a colon and a comma. */
  private static int sizeOf(Collection<Map.Entry<String, String>> entries) {
    return entries.stream()
        .mapToInt(entry -> entry.getKey().length() + entry.getValue().length() + 6)
        .sum();
  }
}
