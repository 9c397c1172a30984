package io.tidewater.jobs.decoding;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.Target;
import io.tidewater.operators.avro.RegistryAccess;
import io.tidewater.operators.decode.ChangeLog;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.ColumnOptions;
import io.tidewater.operators.decode.ColumnType;
import io.tidewater.operators.decode.Computation;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.sinks.model.VersionsColumn;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Function;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * A hash of everything that decides what a record becomes. Replay and backfill store it in the
 * table, and start over when it changes.
 *
 * <p>The hashed text is therefore a stored format. Its labels are fixed, whatever the classes are
 * called. Add a new option to it only where it differs from its default.
 */
public final class DecodingFingerprint {
  /** Lifting a retention restores no tombstone, so it need not start a replay over. */
  private static final Duration NO_RETENTION = Duration.ofDays(30);

  private DecodingFingerprint() {}

  /** For rows of this shape, in the table that takes them. */
  public static String of(Pipeline pipeline, RowShape shape, Table table) {
    RegistryAccess registry = pipeline.source().registry();
    String text =
        list(
            List.of(
                shape(shape),
                list(new TreeSet<>(shape.required())),
                pipeline.source().format().name(),
                registry == null ? "null" : registry.url(),
                evolution(pipeline.target().evolution()),
                pipeline.eventTime().maxFuture().toString(),
                Objects.requireNonNullElse(pipeline.target().tombstoneRetention(), NO_RETENTION)
                    .toString(),
                partitioning(table.spec()),
                storedType(VersionsColumn.without(table.schema()).asStruct())));
    if (pipeline.target().evolution().key() != Pipeline.ColumnOrigin.FILE) {
      text += "KeyOfKafka";
    }
    for (Target.Match match : pipeline.target().matches()) {
      text += "When[field=" + list(match.field()) + ", equals=" + match.text() + "]";
    }
    ChangeLog log = shape.changeLog();
    if (log != null && !log.zone().normalized().equals(ZoneOffset.UTC)) {
      text += "Zone[" + log.zone().getId() + "]";
    }
    text += pipeline.source().protobuf().digest();
    text += computation(shape.computation()) + (shape.isPartial() ? "Partial" : "");
    return UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).toString();
  }

  private static String shape(RowShape shape) {
    return "RowShape[columns=%s, unknownFields=%s, eventTime=%s, key=%s, orderBy=%s, required=[], deletes=%s, privacy=Privacy%s, changeLog=%s]"
        .formatted(
            list(shape.columns(), DecodingFingerprint::column),
            shape.unknownFields().name(),
            shape.eventTime(),
            list(shape.key()),
            list(shape.orderBy()),
            deletes(shape.deletes()),
            list(shape.privacy().dropped(), DecodingFingerprint::list),
            changeLog(shape.changeLog()));
  }

  private static String computation(Computation computation) {
    Computation.Formula where = computation.where();
    return computation.equals(Computation.NONE)
        ? ""
        : "Computation[where=%s, formulas=%s, unstored=%s]"
            .formatted(
                where == null ? null : where.text(),
                list(computation.formulas(), formula -> formula.name() + "=" + formula.text()),
                list(computation.unstored(), DecodingFingerprint::column));
  }

  private static String column(Column column) {
    ColumnOptions options = column.options();
    return "Column[name=%s, type=%s, from=%s, options=ColumnOptions[format=%s, unit=%s, zone=%s, min=%s, max=%s, allowed=%s, tokenized=%b]]"
        .formatted(
            column.name(),
            type(column.type()),
            list(column.from()),
            options.format(),
            options.unit() == null ? null : options.unit().name(),
            options.zone() == null ? null : options.zone().getId(),
            options.min(),
            options.max(),
            list(options.allowed()),
            options.tokenized());
  }

  private static String type(ColumnType type) {
    if (type instanceof ColumnType.Decimal decimal) {
      return "Decimal[precision=" + decimal.precision() + ", scale=" + decimal.scale() + "]";
    }
    if (type instanceof ColumnType.Fixed fixed) {
      return "Fixed[length=" + fixed.length() + "]";
    }
    if (type instanceof ColumnType.ListOf list) {
      return "ListOf[element=" + type(list.element()) + "]";
    }
    if (type instanceof ColumnType.MapOf map) {
      return "MapOf[key=" + type(map.key()) + ", value=" + type(map.value()) + "]";
    }
    if (type instanceof ColumnType.Struct struct) {
      return "Struct[fields="
          + list(
              struct.fields(),
              field -> "Field[name=" + field.name() + ", type=" + type(field.type()) + "]")
          + "]";
    }
    return ((ColumnType.Simple) type).name();
  }

  private static String deletes(RowShape.@Nullable Deletes deletes) {
    if (deletes == null) {
      return "null";
    }
    RowShape.DeleteWhen when = deletes.when();
    return "Deletes[keyFormat=%s, when=%s, areRows=%b]"
        .formatted(
            deletes.keyFormat().name(),
            when == null
                ? null
                : "DeleteWhen[field=" + list(when.field()) + ", value=" + when.value() + "]",
            deletes.areRows());
  }

  private static String changeLog(@Nullable ChangeLog log) {
    return log == null
        ? "null"
        : "ChangeLog[use=%s, onTruncate=%s, restarts=%s, unavailableValue=%s]"
            .formatted(
                switch (log.use()) {
                  case MIRROR -> "MIRROR";
                  case ARCHIVE -> "ARCHIVE";
                  case EVENTS -> "EVENTS";
                  case COUNTED_CHANGES -> "COUNTED_CHANGES";
                },
                log.onTruncate().name(),
                list(log.restarts(), Instant::toString),
                log.unavailableValue());
  }

  private static String evolution(Pipeline.Evolution evolution) {
    String origin =
        switch (evolution.columns()) {
          case FILE -> "FILE";
          case AWAITED -> "AWAITED";
          case INFERRED -> "INFERRED";
        };
    return "Evolution[columns=" + origin + ", maxAddedColumns=" + evolution.maxAddedColumns() + "]";
  }

  private static String partitioning(PartitionSpec spec) {
    return spec.fields().stream()
        .map(
            field ->
                "\n  %s: %s: %s(%s)"
                    .formatted(field.fieldId(), field.name(), field.transform(), field.sourceId()))
        .collect(joining("", "[", spec.fields().isEmpty() ? "]" : "\n]"));
  }

  /** Iceberg's specification fixes the names of transforms and of primitive types. */
  private static String storedType(Type type) {
    if (type instanceof Types.StructType struct) {
      return struct.fields().stream()
          .map(DecodingFingerprint::storedField)
          .collect(joining(", ", "struct<", ">"));
    }
    if (type instanceof Types.ListType list) {
      return "list<" + storedType(list.elementType()) + ">";
    }
    if (type instanceof Types.MapType map) {
      return "map<" + storedType(map.keyType()) + ", " + storedType(map.valueType()) + ">";
    }
    return type.toString();
  }

  private static String storedField(Types.NestedField field) {
    return "%s: %s: %s %s%s"
        .formatted(
            field.fieldId(),
            field.name(),
            field.isOptional() ? "optional" : "required",
            storedType(field.type()),
            field.doc() == null ? "" : " (" + field.doc() + ")");
  }

  private static String list(Collection<String> items) {
    return list(items, item -> item);
  }

  private static <T> String list(Collection<T> items, Function<T, String> text) {
    return items.stream().map(text).collect(joining(", ", "[", "]"));
  }
}
