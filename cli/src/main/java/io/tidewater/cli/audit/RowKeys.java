package io.tidewater.cli.audit;

import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.SystemColumns;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** The columns that identify a row, order its versions and say where it came from. */
final class RowKeys {
  private final boolean isKeyed;
  private final List<NestedField> key;
  private final List<NestedField> version;
  private final NestedField topic;
  private final NestedField partition;
  private final NestedField epoch;
  private final NestedField offset;
  private final NestedField timestamp;
  private final @Nullable NestedField committedAt;

  RowKeys(RowShape shape, Schema declared) {
    topic = column(declared, SystemColumns.TOPIC.name());
    partition = column(declared, SystemColumns.PARTITION.name());
    epoch = column(declared, SystemColumns.EPOCH.name());
    offset = column(declared, SystemColumns.OFFSET.name());
    timestamp = column(declared, SystemColumns.TIMESTAMP.name());
    committedAt =
        shape.orderBy().equals(List.of(SystemColumns.SOURCE_POSITION.name()))
            ? column(declared, SystemColumns.SOURCE_TIMESTAMP.name())
            : null;
    isKeyed = !shape.key().isEmpty();
    key = isKeyed ? columns(declared, shape.rowKey()) : List.of(topic, partition, epoch, offset);
    version =
        Stream.concat(
                columns(declared, shape.orderBy()).stream(), Stream.of(offset, partition, topic))
            .flatMap(column -> column.equals(offset) ? Stream.of(epoch, offset) : Stream.of(column))
            .distinct()
            .toList();
  }

  static NestedField column(Schema schema, String name) {
    return Objects.requireNonNull(schema.asStruct().field(name), name);
  }

  static List<NestedField> columns(Schema schema, List<String> names) {
    return names.stream().map(name -> column(schema, name)).toList();
  }

  /** False if each record has a row of its own. */
  boolean isKeyed() {
    return isKeyed;
  }

  byte[] key(Cells row) {
    return new Sortable().columns(key, row).toBytes();
  }

  byte[] version(Cells row) {
    return new Sortable().columns(version, row).toBytes();
  }

  /** The field ids of the key and the version. */
  Set<Integer> identityIds() {
    return Stream.concat(key.stream(), version.stream())
        .map(NestedField::fieldId)
        .collect(Collectors.toSet());
  }

  Map<String, @Nullable String> describe(Cells row) {
    return row.named(key);
  }

  /** Null for a row that another engine wrote without one. */
  @Nullable Origin origin(Cells row) {
    String name = row.get(topic);
    String number = row.get(partition);
    String era = row.get(epoch);
    String place = row.get(offset);
    return name == null || number == null || era == null || place == null
        ? null
        : new Origin(
            new Origin.Log(name, Integer.parseInt(number), Integer.parseInt(era)),
            Long.parseLong(place));
  }

  Instant sentAt(Cells row) {
    String text = row.get(timestamp);
    return text == null ? Instant.EPOCH : Cells.instant(text);
  }

  /**
   * Whether a change replaces a row of its key whatever their log positions say: it follows in the
   * row's partition, and was committed later or is a tombstone.
   */
  boolean supersedes(Entry change, Cells row) {
    Origin first = origin(row);
    Origin second = origin(change.cells());
    if (committedAt == null
        || first == null
        || second == null
        || !first.log().equals(second.log())
        || second.offset() <= first.offset()) {
      return false;
    }
    String before = row.get(committedAt);
    String after = change.cells().get(committedAt);
    return after == null
        ? change.kind() == Entry.Kind.DELETE
        : before != null && Cells.instant(after).isAfter(Cells.instant(before));
  }

  /** By offset within a partition, and else by Kafka timestamp. */
  boolean cameAfter(Cells one, Cells other) {
    Origin first = origin(other);
    Origin second = origin(one);
    return (first != null && second != null && first.log().equals(second.log()))
        ? second.offset() > first.offset()
        : sentAt(one).isAfter(sentAt(other));
  }
}
