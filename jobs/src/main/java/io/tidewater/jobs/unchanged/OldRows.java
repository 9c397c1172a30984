package io.tidewater.jobs.unchanged;

import io.tidewater.jobs.unchanged.LogIndex.Found;
import io.tidewater.jobs.unchanged.LogIndex.Range;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.debezium.ChangeOutline;
import io.tidewater.operators.format.internal.debezium.ChangeOutline.Kind;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * Finds what a row held when a change of key deleted it. It asks only Kafka and the table, so the
 * answer does not depend on which reader has come how far: a snapshot that lacks the delete, and
 * the records from that snapshot's offset up to the delete.
 */
final class OldRows {
  /** Decodes a change of the old row. Null if it gives no row. */
  interface Decoder {
    @Nullable NamedRow decode(KafkaRecord record) throws UnavailableException;
  }

  /**
   * What is asked of the old row.
   *
   * @param leftOut fields that the create has a marker for
   * @param nulls fields that are null in it
   * @param position the create's {@code _source_position}
   */
  record Question(Found delete, Set<String> leftOut, Set<String> nulls, String position) {
    Set<String> fields() {
      return Stream.concat(leftOut.stream(), nulls.stream()).collect(Collectors.toSet());
    }
  }

  private final ChangeTopics topics;
  private final StoredRowReader stored;
  private final ChangeOutliner outlines;
  private final LogIndex index;
  private final SetAsideChanges setAside;

  OldRows(ChangeTopics topics, StoredRowReader stored, ChangeOutliner outlines, LogIndex index) {
    this.topics = topics;
    this.stored = stored;
    this.outlines = outlines;
    this.index = index;
    this.setAside = new SetAsideChanges(topics, outlines);
  }

  /** For each field, the version that last gave it a value. A field that is unknown is absent. */
  Map<String, NamedRow> find(Question question, Table table, LogReader log, Decoder decoder)
      throws UnavailableException {
    KafkaRecord delete = question.delete.record();
    long earliest =
        Math.max(log.start(LogReader.partitionOf(delete)), delete.offset() - LogIndex.MAX_RECORDS);
    Table snapshot = StoredRowReader.before(table, delete);
    long reached = snapshot == null ? -1 : StoredRowReader.reached(snapshot, delete);
    setAside.catchUp(log);

    Map<String, NamedRow> versions = new HashMap<>();
    Set<String> open = question.fields();
    if (snapshot != null && (reached >= earliest || (reached < 0 && earliest == 0))) {
      inKafka(question, Math.max(reached, 0), open, log, decoder, versions);
      NamedRow row = open.isEmpty() ? null : inTable(question, snapshot, decoder);
      if (row != null) {
        open.removeIf(field -> accept(question, field, row, snapshot, versions));
      }
    }
    // The snapshot may be from after the delete, if the connector has sent that again.
    if (!open.isEmpty()) {
      inKafka(question, earliest, open, log, decoder, versions);
    }
    return versions;
  }

  /** Takes each field that a record settles out of the open ones. */
  private void inKafka(
      Question question,
      long from,
      Set<String> open,
      LogReader log,
      Decoder decoder,
      Map<String, NamedRow> versions)
      throws UnavailableException {
    Found delete = question.delete;
    Map<String, Found> last = new HashMap<>();
    index.changesOfRow(
        delete,
        new Range(LogReader.partitionOf(delete.record()), from, delete.record().offset()),
        log,
        found -> {
          if (!found.change().isNotBefore(delete.change())) {
            open.stream()
                .filter(field -> settles(found.change(), field, question))
                .forEach(field -> last.put(field, found));
          }
        });
    Map<Long, @Nullable NamedRow> decoded = new HashMap<>();
    for (Map.Entry<String, Found> entry : last.entrySet()) {
      KafkaRecord record = entry.getValue().record();
      open.remove(entry.getKey());
      if (!entry.getValue().change().isDelete() && !decoded.containsKey(record.offset())) {
        decoded.put(record.offset(), decoder.decode(record));
      }
      NamedRow row = decoded.get(record.offset());
      if (row != null) {
        versions.put(entry.getKey(), row);
      }
    }
  }

  /** A null in an update settles nothing: if the value before it was small, so is the null. */
  private boolean settles(ChangeOutline change, String field, Question question) {
    boolean mayBeUnchanged =
        change.leftOut().contains(field)
            || (question.nulls.contains(field)
                && change.after().is(field, Kind.NULL)
                && !change.before().hasMoreThan(outlines.keyFields()));
    return !(change.isUpdate() && mayBeUnchanged);
  }

  private @Nullable NamedRow inTable(Question question, Table snapshot, Decoder decoder)
      throws UnavailableException {
    NamedRow delete = decoder.decode(question.delete.record());
    if (delete == null) {
      return null;
    }
    List<Column> key = topics.keyColumns();
    String wanted = delete.textOf(key);
    String position = SystemColumns.SOURCE_POSITION.name();
    NamedRow[] newest = new NamedRow[1];
    stored.scan(
        snapshot,
        // Whether a value was out of line depends on the whole row.
        column ->
            !question.nulls.isEmpty()
                || question.leftOut.contains(topics.fieldOf(column.name()))
                || topics.isKey(column.name())
                || column.name().equals(position),
        stored.mayHoldKeyOf(delete, snapshot),
        row -> {
          if (row.textOf(key).equals(wanted)
              && Objects.toString(row.get(position), "").compareTo(question.position) < 0
              && (newest[0] == null || newest[0].place().isBefore(row.place()))) {
            newest[0] = row;
          }
        });
    return newest[0];
  }

  /** Takes the stored row's value, unless a later change of it has not reached the table. */
  private boolean accept(
      Question question,
      String field,
      NamedRow row,
      Table snapshot,
      Map<String, NamedRow> versions) {
    // The row may have kept the value from before such a change.
    if (mayBeSetAside(question, field, KafkaCoordinates.NOWHERE)
        ? mayBeSetAside(question, field, stored.placeOfValue(snapshot, row, field))
        : mayBeSetAside(question, field, row.place())) {
      return false;
    }
    versions.put(field, row);
    return true;
  }

  private boolean mayBeSetAside(Question question, String field, KafkaCoordinates after) {
    Found delete = question.delete;
    return setAside.between(
            after, delete.record(), delete.change(), change -> change.mayHaveSet(Set.of(field)))
        != null;
  }
}
