package io.tidewater.jobs.audit.values;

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
public final class RowKeys {
  private final boolean isKeyed;
  private final boolean mayRevisitInstants;
  private final List<NestedField> key;
  private final List<NestedField> version;
  private final NestedField topic;
  private final NestedField partition;
  private final NestedField epoch;
  private final NestedField offset;
  private final NestedField timestamp;
  private final @Nullable NestedField committedAt;

  public RowKeys(RowShape shape, Schema declared) {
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
    mayRevisitInstants =
        shape.keepsEveryChange()
            && !shape.eventTime().equals(SystemColumns.SOURCE_TIMESTAMP.name());
    key =
        isKeyed
            ? columns(declared, shape.rowKey())
            : Stream.concat(
                    Stream.of(topic, partition, epoch, offset),
                    columns(declared, shape.rowOfRecord()).stream())
                .distinct()
                .toList();
    version =
        Stream.concat(
                columns(declared, shape.orderBy()).stream(), Stream.of(offset, partition, topic))
            .flatMap(column -> column.equals(offset) ? Stream.of(epoch, offset) : Stream.of(column))
            .distinct()
            .toList();
  }

  public static NestedField column(Schema schema, String name) {
    return Objects.requireNonNull(schema.asStruct().field(name), name);
  }

  public static List<NestedField> columns(Schema schema, List<String> names) {
    return names.stream().map(name -> column(schema, name)).toList();
  }

  /** False if each record has rows of its own. */
  public boolean isKeyed() {
    return isKeyed;
  }

  /** Whether a change of another instant may lie between two versions of a history's change. */
  public boolean mayRevisitInstants() {
    return mayRevisitInstants;
  }

  public byte[] key(TextRow row) {
    return new SortKey().columns(key, row).toBytes();
  }

  public byte[] version(TextRow row) {
    return new SortKey().columns(version, row).toBytes();
  }

  /** The field ids of the key and the version. */
  public Set<Integer> identityIds() {
    return Stream.concat(key.stream(), version.stream())
        .map(NestedField::fieldId)
        .collect(Collectors.toSet());
  }

  public Map<String, @Nullable String> describe(TextRow row) {
    return row.named(key);
  }

  /** Null for a row that another engine wrote without one. */
  public @Nullable RecordOrigin origin(TextRow row) {
    String name = row.get(topic);
    String number = row.get(partition);
    String era = row.get(epoch);
    String place = row.get(offset);
    return name == null || number == null || era == null || place == null
        ? null
        : new RecordOrigin(
            new RecordOrigin.Log(name, Integer.parseInt(number), Integer.parseInt(era)),
            Long.parseLong(place));
  }

  public Instant sentAt(TextRow row) {
    String text = row.get(timestamp);
    return text == null ? Instant.EPOCH : TextRow.instant(text);
  }

  /**
   * Whether a change replaces a row of its key whatever their log positions say: it follows in the
   * row's partition, and was committed later or is a tombstone.
   */
  public boolean supersedes(RowVersion change, TextRow row) {
    RecordOrigin first = origin(row);
    RecordOrigin second = origin(change.cells());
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
        ? change.kind() == RowVersion.Kind.DELETE
        : before != null && TextRow.instant(after).isAfter(TextRow.instant(before));
  }

  /** By offset within a partition, and else by Kafka timestamp. */
  public boolean cameAfter(TextRow one, TextRow other) {
    RecordOrigin first = origin(other);
    RecordOrigin second = origin(one);
    return (first != null && second != null && first.log().equals(second.log()))
        ? second.offset() > first.offset()
        : sentAt(one).isAfter(sentAt(other));
  }
}
