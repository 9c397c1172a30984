package io.tidewater.jobs.pipeline.yaml;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.SourceEncoding;
import io.tidewater.jobs.pipeline.yaml.columns.Columns;
import io.tidewater.jobs.pipeline.yaml.protobuf.ProtobufOptions;
import io.tidewater.jobs.pipeline.yaml.values.Option;
import io.tidewater.jobs.pipeline.yaml.values.Options;
import io.tidewater.jobs.pipeline.yaml.values.Value;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.RecordPart;
import io.tidewater.operators.decode.RowShape.KeyFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads how Kafka keys are written, which by default follows from what is read of them. */
record KeyFormatReader(Options options, Pipeline.Format format) {

  /** Takes the columns before any is dropped. */
  KeyFormat read(JobBlock job, Columns columns) {
    List<Column> ofKey =
        Stream.concat(columns.all().stream(), columns.unstored().stream())
            .filter(each -> each.part() == RecordPart.KEY)
            .toList();
    Optional<Column> needsFields =
        ofKey.stream()
            .filter(each -> each.type().isNested() || !RecordPart.within(each.from()).isEmpty())
            .findFirst();
    boolean isComposite =
        options.items(job.keepsEveryChange() ? Option.HISTORY_KEY : Option.KEY).size() > 1;
    KeyFormat plain =
        needsFields.isPresent() || (isComposite && ofKey.isEmpty())
            ? KeyFormat.JSON
            : KeyFormat.STRING;
    KeyFormat usual =
        format.isChangeLog() || format.encoding() == SourceEncoding.CONNECT_JSON
            ? likeValues()
            : plain;
    if (new ProtobufOptions(options, format).hasBareKeys()) {
      usual = KeyFormat.PROTOBUF;
    }
    KeyFormat chosen = options.choice(Option.KEY_FORMAT, KeyFormat.class).orElse(usual);
    if (chosen == KeyFormat.STRING && needsFields.isPresent()) {
      options
          .stated(Option.KEY_FORMAT)
          .orElseThrow()
          .reject(
              "is string, but the column "
                  + Value.quote(needsFields.get().name())
                  + " needs a Kafka key with fields",
              "use key-format: json or avro");
    }
    return chosen;
  }

  /** A connector writes its keys as it writes its values. */
  private KeyFormat likeValues() {
    return switch (format.encoding()) {
      case JSON_SCHEMA -> KeyFormat.JSON_SCHEMA;
      case JSON, CONNECT_JSON -> KeyFormat.JSON;
      case PROTOBUF -> KeyFormat.PROTOBUF;
      case AVRO -> KeyFormat.AVRO;
    };
  }
}
