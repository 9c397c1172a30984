package io.tidewater.jobs.notice;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.tidewater.operators.decode.SourceFields;
import io.tidewater.operators.format.internal.evolution.FieldsSeen;
import io.tidewater.sinks.model.LongProperty;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A topic's fields at one moment, as a table property. Each moment has a property of its own,
 * because catalogs let the later of two writers overwrite the earlier.
 */
final class FieldsFormat {
  private static final String PREFIX = "tidewater.source-fields.v1.";
  private static final String NULL_WHEN_ADDED = "?";
  private static final Pattern VALUE =
      Pattern.compile("([^;]*);(-?\\d+);(-?\\d+);(-?\\d+);(table|event);(.*)");

  private FieldsFormat() {}

  static String name(FieldsSeen seen) {
    return PREFIX + UUID.nameUUIDFromBytes(value(seen).getBytes(UTF_8));
  }

  /** The property, or the several that a wide source needs. */
  static Map<String, String> properties(FieldsSeen seen) {
    return LongProperty.split(name(seen), value(seen));
  }

  static String value(FieldsSeen seen) {
    SourceFields fields = seen.fields();
    return String.join(
        ";",
        URLEncoder.encode(seen.topic(), UTF_8),
        Long.toString(seen.committedAt()),
        Long.toString(seen.timestamp()),
        Long.toString(seen.offset()),
        fields.ofTable() ? "table" : "event",
        fields.names().stream()
            .sorted()
            .map(
                name ->
                    URLEncoder.encode(name, UTF_8)
                        + (fields.nullWhenAdded().contains(name) ? NULL_WHEN_ADDED : ""))
            .collect(joining(",")));
  }

  /** Empty for any other property, and for one that someone has spoilt. */
  static Optional<FieldsSeen> read(String name, String value) {
    Matcher parts = VALUE.matcher(value);
    if (!name.startsWith(PREFIX) || !parts.matches()) {
      return Optional.empty();
    }
    String[] fields = parts.group(6).split(",", -1);
    try {
      return Optional.of(
          new FieldsSeen(
              URLDecoder.decode(parts.group(1), UTF_8),
              Long.parseLong(parts.group(2)),
              Long.parseLong(parts.group(3)),
              Long.parseLong(parts.group(4)),
              new SourceFields(
                  names(Stream.of(fields)),
                  names(Stream.of(fields).filter(field -> field.endsWith(NULL_WHEN_ADDED))),
                  parts.group(5).equals("table"))));
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  private static Set<String> names(Stream<String> fields) {
    return fields
        .map(field -> URLDecoder.decode(field.replace(NULL_WHEN_ADDED, ""), UTF_8))
        .collect(toSet());
  }
}
