package io.tidewater.cli.sample;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tidewater.cli.topic.InputRecord;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.SourceEncoding;
import io.tidewater.jobs.pipeline.yaml.values.Spelling;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.operators.format.internal.envelope.EnvelopeLayout;
import java.io.IOException;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.iceberg.data.Record;
import org.apache.kafka.common.header.Header;

/**
 * The paths of the fields that a sample's rows have, to tell which one a column was meant to read.
 */
final class SampleFields {
  // Keys that are data would otherwise fill the memory.
  private static final int MAX_PATHS = 10_000;
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Pipeline.Format format;
  private final Set<List<String>> paths = new LinkedHashSet<>();
  private final Set<String> headers = new LinkedHashSet<>();
  private boolean hasKeys;

  SampleFields(Pipeline.Format format) {
    this.format = format;
  }

  /** Takes a record with its row. Of Avro, only the fields in {@code _extra} are seen. */
  void add(InputRecord message, Record row) {
    hasKeys |= message.key() != null;
    for (Header header : message.headers()) {
      if (headers.size() < MAX_PATHS) {
        headers.add(header.key());
      }
    }
    byte[] value = message.value();
    try {
      if (format.encoding().isText() && value != null) {
        JsonNode record = JSON.readTree(value);
        addBelow(
            List.of(),
            format.isChangeLog()
                ? after(record)
                : format.encoding() == SourceEncoding.CONNECT_JSON
                    ? record.path("payload")
                    : record);
      } else if (row.getField(SystemColumns.EXTRA.name()) instanceof String extra) {
        addBelow(List.of(), JSON.readTree(extra));
      }
    } catch (IOException beyondJacksonsLimits) {
      // A record that cannot be parsed just contributes no field names.
    }
  }

  boolean hasKeys() {
    return hasKeys;
  }

  Set<String> headers() {
    return Collections.unmodifiableSet(headers);
  }

  boolean has(List<String> path) {
    return paths.stream()
        .anyMatch(
            each -> dotted(each).equalsIgnoreCase(dotted(path)) && each.size() == path.size());
  }

  /** The field that was probably meant: misspelt, at another depth, or with a word more or less. */
  Optional<List<String>> likeliest(List<String> wanted, Set<List<String>> read) {
    Set<String> taken = read.stream().map(SampleFields::folded).collect(Collectors.toSet());
    List<List<String>> free = paths.stream().filter(path -> !taken.contains(folded(path))).toList();
    String name = last(wanted).toLowerCase(Locale.ROOT);
    return closest(dotted(wanted), free, SampleFields::dotted)
        .or(() -> closest(last(wanted), free, SampleFields::last))
        .or(() -> closest(String.join("_", wanted), free, path -> String.join("_", path)))
        .or(
            () ->
                free.stream()
                    .filter(path -> overlap(name, last(path).toLowerCase(Locale.ROOT)))
                    .findFirst());
  }

  private static Optional<List<String>> closest(
      String word, List<List<String>> paths, Function<List<String>, String> text) {
    return Spelling.closest(word, paths.stream().map(text).toList())
        .flatMap(
            found -> paths.stream().filter(path -> text.apply(path).equals(found)).findFirst());
  }

  private static boolean overlap(String one, String other) {
    return Math.min(one.length(), other.length()) > 3
        && (one.contains(other) || other.contains(one));
  }

  private void addBelow(List<String> path, JsonNode node) {
    if (node.isArray()) {
      node.forEach(item -> addBelow(path, item));
    }
    for (var field : node.properties()) {
      if (paths.size() < MAX_PATHS) {
        List<String> below = EmptyColumns.below(path, field.getKey());
        paths.add(below);
        addBelow(below, field.getValue());
      }
    }
  }

  private JsonNode after(JsonNode change) throws IOException {
    JsonNode row =
        (change.has("payload") ? change.path("payload") : change)
            .path(EnvelopeLayout.of(format.envelope().tool()).after());
    // MongoDB's is in a string.
    return row.isTextual() ? JSON.readTree(row.asText()) : row;
  }

  private static String folded(List<String> path) {
    return dotted(path).toLowerCase(Locale.ROOT);
  }

  private static String dotted(List<String> path) {
    return String.join(".", path);
  }

  private static String last(List<String> path) {
    return path.get(path.size() - 1);
  }
}
