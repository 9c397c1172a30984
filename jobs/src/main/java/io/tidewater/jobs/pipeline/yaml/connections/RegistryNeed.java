package io.tidewater.jobs.pipeline.yaml.connections;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.yaml.columns.ColumnsReader;
import io.tidewater.jobs.pipeline.yaml.protobuf.ProtobufOptions;
import io.tidewater.jobs.pipeline.yaml.values.Option;
import io.tidewater.jobs.pipeline.yaml.values.Options;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** How much a pipeline's keys and values need a schema registry, from least to most. */
public enum RegistryNeed {
  NONE(null),
  /** They can be read without one, but use one that is given. */
  OPTIONAL(null),
  FOR_COLUMNS("JSON Schema needs a registry unless the file declares columns"),
  FOR_PROTOBUF_KEYS(
      "Protobuf keys need a registry, or their message in source.protobuf.key-message"),
  FOR_PROTOBUF("Protobuf needs a registry, or a .proto file in source.protobuf"),
  FOR_AVRO("Avro needs a registry");

  private final @Nullable String lack;

  RegistryNeed(@Nullable String lack) {
    this.lack = lack;
  }

  public static RegistryNeed of(Options options, Pipeline.Format format) {
    String keys =
        RegistryReader.textOf(options.stated(Option.KEY_FORMAT).orElse(null))
            .toLowerCase(Locale.ROOT);
    RegistryNeed ofKeys =
        switch (keys) {
          case "avro" -> FOR_AVRO;
          case "json-schema" -> OPTIONAL;
          default -> NONE;
        };
    var protobuf = new ProtobufOptions(options, format);
    return ofKeys
        .or(
            protobuf.hasFramedValues()
                ? FOR_PROTOBUF
                : protobuf.hasFramedKeys() ? FOR_PROTOBUF_KEYS : NONE)
        .or(
            switch (format.encoding()) {
              case AVRO -> FOR_AVRO;
              case JSON_SCHEMA -> ColumnsReader.listsAll(options) ? OPTIONAL : FOR_COLUMNS;
              default -> NONE;
            });
  }

  /** The greater of the two. */
  public RegistryNeed or(RegistryNeed other) {
    return compareTo(other) >= 0 ? this : other;
  }

  /** Why there must be one; null if there need not. */
  @Nullable String lack() {
    return lack;
  }
}
