package io.tidewater.operators.format.internal.rules;

import io.tidewater.operators.decode.ChangeLog;
import io.tidewater.operators.decode.ChangeLog.Use;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.operators.format.internal.envelope.RecordContent.Origin;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;

/**
 * What holds where a change log's records are taken for events, each of which counts once: in a
 * rollup, and in an archive that drops repeats. An instance serves one thread.
 */
public final class EventRules {
  /** Changes that share a position or a time come close together. */
  private static final int REMEMBERED = 10_000;

  private final Use use;
  private final List<String> key;
  private final boolean isKeyedByChange;
  private final int[] keyPositions;
  private final ChangeIdentity identity;
  private final int idColumn;
  private final Map<String, String> recent = new LinkedHashMap<>();

  /** Adds to the rules of a shape that has this change log. */
  public EventRules(RowShape shape, ChangeLog log) {
    this.use = log.use();
    this.key = use == Use.ARCHIVE ? shape.key() : List.of();
    this.isKeyedByChange =
        key.contains(SystemColumns.SOURCE_POSITION.name())
            || key.contains(SystemColumns.SOURCE_TIMESTAMP.name());
    this.keyPositions =
        key.stream()
            .mapToInt(shape.rowColumns().stream().map(Column::name).toList()::indexOf)
            .toArray();
    this.identity = new ChangeIdentity(shape);
    this.idColumn = shape.rowColumns().indexOf(SystemColumns.SOURCE_CHANGE);
  }

  /** Stops at an update or a delete, unless those are events too. Its values do not matter. */
  public Optional<Decoded> refusal(Origin origin, KafkaRecord record) {
    boolean isDelete = origin.op().equals("d");
    boolean countsEachChange = use != Use.EVENTS && (key.isEmpty() || isKeyedByChange);
    if (countsEachChange || (!isDelete && !origin.op().equals("u"))) {
      return Optional.empty();
    }
    String cause = "%s is %s".formatted(describe(record), isDelete ? "a delete" : "an update");
    if (use == Use.EVENTS) {
      return stop(
          cause
              + ", and a rollup cannot take back what it has added up for that row. To count changes, add _source_op to rollup.group-by. To add up the rows as they are now, keep them with job: upsert, and write the totals as a view of that table (job: view, see docs/views.md). Either needs a new table.name. If only inserts matter, give the connector skipped.operations=u,d,t and a new topic.");
    }
    return stop(
        cause
            + ", which ingest.dedupe-by would take for a repeat of that row's earlier change. To keep every change, add _source_position to ingest.dedupe-by. To keep the rows as they are now, use job: upsert. Either needs a new table.name.");
  }

  /**
   * Whether only the source's whole row can tell this change from others. Many rows share a
   * position, and the columns of a rollup need not include their key.
   */
  public boolean needsSourceRow(Origin origin, KafkaRecord record) {
    return idColumn >= 0 && !origin.table().isEmpty() && !identity.usesKafkaKey(record);
  }

  /**
   * Gives a rollup's event its id, and stops where an archive would drop another change.
   *
   * @param sourceRow all its fields that are not private; empty unless {@link #needsSourceRow}
   */
  public Decoded finish(Decoded.Row decoded, String sourceRow, Origin origin, KafkaRecord record) {
    GenericRowData row = (GenericRowData) decoded.row();
    if (idColumn >= 0) {
      String id = identity.of(row, sourceRow, origin, record);
      row.setField(
          idColumn, id == null ? null : StringData.fromBytes(StringData.fromString(id).toBytes()));
    }
    if (!isKeyedByChange || origin.table().isEmpty()) {
      return decoded;
    }
    String hash = identity.hash(row, sourceRow, origin, record);
    String earlier = recent.putIfAbsent(identity.text(row, keyPositions), hash);
    if (recent.size() > REMEMBERED) {
      recent.remove(recent.keySet().iterator().next());
    }
    return earlier == null || earlier.equals(hash)
        ? decoded
        : new Decoded.Stop(
            "%s is another change than an earlier one with the same %s, and ingest.dedupe-by would drop one of them. Name both the row's key and _source_position there, or if it has them, remove it. Either needs a new table.name."
                .formatted(describe(record), key));
  }

  private static String describe(KafkaRecord record) {
    return "The record at offset %d of %s-%d"
        .formatted(record.offset(), record.topic(), record.partition());
  }

  private static Optional<Decoded> stop(String reason) {
    return Optional.of(new Decoded.Stop(reason));
  }
}
