package io.tidewater.sinks.internal.lineage;

import io.tidewater.sinks.internal.ConflictException;
import io.tidewater.sinks.internal.settings.SinkLayout;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * The table beside a keyed one that remembers each delete's key and version.
 *
 * <p>Two tables cannot be committed at once. So tombstones are appended first, and count only when
 * a snapshot of the main table names their snapshot. A crash between the two commits, and a
 * rollback of the main table, thus leave no tombstone in force without the delete that it records.
 */
public final class Tombstones {

  /** When a tombstone was written, by the clock. */
  public static final String DELETED_AT = "_deleted_at";

  /** In a partial table's tombstones: true if an erasure deleted the key, and otherwise null. */
  public static final String ERASED = "_erased";

  /** The summary entry that marks a snapshot as a sink's, with the id of its batch. */
  public static final String BATCH = "tidewater.batch";

  /** The table property with how many milliseconds a tombstone is kept for. */
  public static final String RETENTION = "tidewater.tombstone-retention-ms";

  public static final String SUFFIX = "_tombstones";

  private Tombstones() {}

  public static TableIdentifier tableFor(TableIdentifier main) {
    return TableIdentifier.of(main.namespace(), main.name() + SUFFIX);
  }

  /** The columns that a new tombstone table gets. */
  public static Schema newSchema(SinkLayout layout) {
    List<NestedField> fields = new ArrayList<>();
    for (NestedField column : layout.identity().columns()) {
      fields.add(NestedField.optional(fields.size() + 1, column.name(), column.type()));
    }
    fields.add(NestedField.optional(fields.size() + 1, DELETED_AT, Types.TimestampType.withZone()));
    if (layout.isPartial()) {
      fields.add(NestedField.optional(fields.size() + 1, ERASED, Types.BooleanType.get()));
    }
    return new Schema(fields);
  }

  /** The columns of {@link #newSchema}, with the field ids of an existing tombstone table. */
  public static Schema schemaIn(Table tombstones, SinkLayout layout) {
    List<NestedField> fields = new ArrayList<>();
    for (NestedField wanted : newSchema(layout).columns()) {
      NestedField found = tombstones.schema().asStruct().field(wanted.name());
      if (found == null || !found.type().equals(wanted.type())) {
        throw ConflictException.of(
            "Table %s has no column %s of type %s, so it holds the delete markers of another key or order. Restore the key and order, or drop that table to forget its deletes."
                .formatted(tombstones.name(), wanted.name(), wanted.type()));
      }
      fields.add(found);
    }
    return new Schema(fields);
  }

  /**
   * The snapshot whose tombstones are in force, given the one that the main table names. That is
   * the named one, or a later one that maintenance alone has made of it.
   */
  public static @Nullable Snapshot inForce(TableMetadata tombstones, SnapshotMark named) {
    if (named.equals(SnapshotMark.EMPTY)) {
      return null;
    }
    Snapshot exact = tombstones.snapshot(named.id());
    if (exact != null && named.fateWithin(tombstones) == SnapshotMark.Fate.UNDONE) {
      return exact;
    }
    Snapshot inForce = tombstones.currentSnapshot();
    for (Snapshot ancestor : SnapshotMark.ancestry(tombstones)) {
      if (ancestor.sequenceNumber() <= named.sequence()) {
        break;
      }
      if (ancestor.summary().containsKey(BATCH)) {
        Snapshot parent =
            ancestor.parentId() == null ? null : tombstones.snapshot(ancestor.parentId());
        // When the history has expired, too many tombstones are safer than too few.
        inForce = parent != null ? parent : exact != null ? exact : ancestor;
      }
    }
    return inForce;
  }
}
