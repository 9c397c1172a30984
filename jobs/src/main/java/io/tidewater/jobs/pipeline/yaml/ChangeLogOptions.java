package io.tidewater.jobs.pipeline.yaml;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.yaml.values.Option;
import io.tidewater.jobs.pipeline.yaml.values.Options;
import io.tidewater.jobs.pipeline.yaml.values.Value;
import java.util.List;

/** Says which formats take the options of change logs. */
public final class ChangeLogOptions {
  private ChangeLogOptions() {}

  /** Those that this format does not take. */
  public static List<Option> notFor(Pipeline.Format format) {
    return switch (format.envelope()) {
      case NONE ->
          List.of(
              Option.ON_TRUNCATE,
              Option.LOG_RESTARTS,
              Option.UNAVAILABLE_VALUE,
              Option.SOURCE_ZONE);
      case DEBEZIUM -> List.of(Option.SOURCE_ZONE);
      case OGG -> List.of(Option.LOG_RESTARTS, Option.UNAVAILABLE_VALUE);
      case CANAL, MAXWELL, DMS ->
          List.of(Option.LOG_RESTARTS, Option.UNAVAILABLE_VALUE, Option.SOURCE_ZONE);
    };
  }

  static void rejectOthers(Options options, Pipeline.Format format) {
    for (Option option : notFor(format)) {
      options.filled(option).ifPresent(value -> reject(option, value));
    }
  }

  private static void reject(Option option, Value value) {
    if (option == Option.SOURCE_ZONE) {
      value.reject("is only for ogg-json", "remove it; a column has a zone of its own");
    } else if (option == Option.ON_TRUNCATE) {
      value.reject(
          "is only for Debezium and other change logs",
          "remove it, or set source.format to one, such as debezium-json");
    } else {
      value.reject(
          "is only for Debezium",
          "remove it, or set source.format to debezium-json or debezium-avro");
    }
  }
}
