package io.tidewater.jobs.protobuf;

import io.tidewater.jobs.pipeline.Connections;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.ProtobufSettings;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.numbers.FieldNames;
import io.tidewater.operators.format.internal.numbers.FieldRules;
import io.tidewater.operators.format.internal.numbers.NamePaths;
import io.tidewater.operators.format.internal.numbers.Namesakes;
import io.tidewater.operators.format.internal.numbers.NumberStore;
import io.tidewater.operators.format.internal.protobuf.WrittenMessage;
import io.tidewater.operators.format.internal.registry.SchemaRole;
import io.tidewater.operators.protobuf.ProtoFile;
import io.tidewater.operators.protobuf.ProtobufEncoding;
import io.tidewater.sinks.catalog.Catalogs;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.jspecify.annotations.Nullable;

/** The encodings of a pipeline whose values or keys are Protobuf. */
public final class ProtobufEncodings {
  private ProtobufEncodings() {}

  public static Encoding values(Pipeline pipeline, NumberStore numbers) {
    return encoding(pipeline, pipeline.source().protobuf().values())
        .following(valueRules(pipeline, numbers));
  }

  public static Encoding keys(Pipeline pipeline, NumberStore numbers) {
    return encoding(pipeline, pipeline.source().protobuf().keys())
        .following(keyRules(pipeline, numbers));
  }

  /** Whether the keys are Protobuf, or may be although the pipeline does not read them. */
  public static boolean mayHaveKeys(Pipeline pipeline) {
    Pipeline.Source source = pipeline.source();
    RowShape.KeyFormat read = pipeline.target().rows().keyFormat();
    return read == RowShape.KeyFormat.PROTOBUF
        || source.protobuf().keys() != null
        || (read == RowShape.KeyFormat.STRING
            && source.format() == Pipeline.Format.DEBEZIUM_PROTOBUF
            && source.registry() != null);
  }

  /** For a look at one field of the values, which all tables of a topic share. */
  public static Encoding field(Pipeline pipeline, List<String> path) {
    return encoding(pipeline, pipeline.source().protobuf().values())
        .following(
            new FieldRules(
                ifFollowed(pipeline, NumberStore.NONE),
                new NamePaths(List.of(List.copyOf(path))),
                NamePaths.NONE,
                false,
                namesakes(pipeline, SchemaRole.VALUE)));
  }

  /**
   * Why the file's messages cannot be read into the table, which has had others. Every record would
   * be a dead letter.
   */
  public static List<String> differences(Pipeline pipeline, Catalog catalog) {
    ProtobufSettings settings = pipeline.source().protobuf();
    Table table =
        settings.values() == null && settings.keys() == null
            ? null
            : Catalogs.find(catalog, pipeline.target().rowsTable().name()).orElse(null);
    if (table == null) {
      return List.of();
    }
    NumberStore numbers = TableNumbers.asOf(table);
    return Stream.concat(
            differences(
                pipeline, settings.values(), SchemaRole.VALUE, valueRules(pipeline, numbers)),
            differences(pipeline, settings.keys(), SchemaRole.KEY, keyRules(pipeline, numbers)))
        .distinct()
        .toList();
  }

  private static Stream<String> differences(
      Pipeline pipeline, ProtobufSettings.@Nullable Bare bare, SchemaRole role, FieldRules rules) {
    if (bare == null || rules.numbers() == null) {
      return Stream.of();
    }
    ProtoFile file = bare.file();
    WrittenMessage message =
        WrittenMessage.in(file.name(), file.text(), file.imports(), bare.message());
    FieldNames names = new FieldNames(rules.numbers(), rules.read(), rules.hidden());
    try {
      for (String topic :
          message.hasLastingNumbers() ? pipeline.source().topics() : List.<String>of()) {
        var unused =
            names.of(
                role.subjectOf(topic),
                bare.message(),
                message.numbered(),
                () -> FieldNames.Versions.NONE);
      }
      return Stream.of();
    } catch (BadValueException e) {
      return Stream.of("%s in %s: %s".formatted(bare.message(), file.name(), e.reason()));
    } catch (UnavailableException e) {
      throw new IllegalStateException("Neither a registry nor a catalog was asked", e);
    }
  }

  private static FieldRules valueRules(Pipeline pipeline, NumberStore numbers) {
    RowShape rows = pipeline.target().rows();
    NamePaths hidden = PipelinePaths.hidden(rows);
    return new FieldRules(
        ifFollowed(pipeline, numbers),
        PipelinePaths.read(pipeline.target()),
        rows.changeLog() == null ? hidden : PipelinePaths.inImages(hidden),
        rows.unknownFields() != RowShape.UnknownFields.IGNORE,
        namesakes(pipeline, SchemaRole.VALUE));
  }

  private static FieldRules keyRules(Pipeline pipeline, NumberStore numbers) {
    return new FieldRules(
        ifFollowed(pipeline, numbers),
        PipelinePaths.readInKey(pipeline.target()),
        PipelinePaths.hidden(pipeline.target().rows()),
        false,
        namesakes(pipeline, SchemaRole.KEY));
  }

  private static Namesakes namesakes(Pipeline pipeline, SchemaRole role) {
    ProtobufSettings settings = pipeline.source().protobuf();
    // The converter frames its records, so a bare message is the user's own.
    boolean isBare = (role == SchemaRole.KEY ? settings.keys() : settings.values()) != null;
    if (pipeline.source().format().isChangeLog()) {
      return Namesakes.CONNECTS;
    } else if (isBare || settings.follow() == ProtobufSettings.Follow.NUMBERS) {
      return Namesakes.OWN;
    } else if (settings.follow() == ProtobufSettings.Follow.NAMES) {
      return Namesakes.CONNECTS;
    }
    return pipeline.target().rows().isPartial()
        ? Namesakes.UNDECIDED_IN_PARTIAL_UPDATES
        : Namesakes.UNDECIDED;
  }

  /** A connector's converter numbers the columns of a table anew whenever they change. */
  private static @Nullable NumberStore ifFollowed(Pipeline pipeline, NumberStore numbers) {
    Pipeline.Source source = pipeline.source();
    return source.format().isChangeLog()
            || source.protobuf().follow() == ProtobufSettings.Follow.NAMES
        ? null
        : numbers;
  }

  private static ProtobufEncoding encoding(
      Pipeline pipeline, ProtobufSettings.@Nullable Bare bare) {
    Connections connections = pipeline.connections();
    return bare == null
        ? ProtobufEncoding.framed(() -> Objects.requireNonNull(connections.registry()))
        : ProtobufEncoding.bare(bare.file(), bare.message());
  }
}
