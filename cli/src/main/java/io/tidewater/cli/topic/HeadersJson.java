package io.tidewater.cli.topic;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.common.header.Header;

/** Writes a record's headers as {@link EnvelopeLine} reads them. */
final class HeadersJson {
  private HeadersJson() {}

  /** Writes nothing if there are none. A name that has a value other than text is in base64. */
  static void write(JsonGenerator json, List<Header> headers) throws IOException {
    Map<String, List<Header>> byName = new LinkedHashMap<>();
    headers.forEach(
        header -> byName.computeIfAbsent(header.key(), name -> new ArrayList<>()).add(header));
    Map<Boolean, List<List<Header>>> byIsText =
        byName.values().stream()
            .collect(
                Collectors.partitioningBy(named -> named.stream().allMatch(HeadersJson::isText)));
    write(
        json,
        "headers",
        byIsText.getOrDefault(true, List.of()),
        bytes -> Utf8.decode(bytes).orElseThrow());
    write(
        json,
        "headers_base64",
        byIsText.getOrDefault(false, List.of()),
        Base64.getEncoder()::encodeToString);
  }

  private static void write(
      JsonGenerator json,
      String field,
      List<List<Header>> groups,
      Function<byte[], String> spelling)
      throws IOException {
    if (groups.isEmpty()) {
      return;
    }
    json.writeObjectFieldStart(field);
    for (List<Header> named : groups) {
      json.writeFieldName(named.get(0).key());
      if (named.size() > 1) {
        json.writeStartArray();
      }
      for (Header header : named) {
        json.writeString(header.value() == null ? null : spelling.apply(header.value()));
      }
      if (named.size() > 1) {
        json.writeEndArray();
      }
    }
    json.writeEndObject();
  }

  private static boolean isText(Header header) {
    return header.value() == null || Utf8.decode(header.value()).isPresent();
  }
}
