package io.tidewater.jobs.unchanged;

import io.tidewater.jobs.unchanged.CompletingFormat.Reader;
import io.tidewater.jobs.unchanged.LogIndex.Found;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.debezium.ChangeOutline;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * Completes the create of a change of key with the values of the old key's row, and judges its
 * nulls by them. For use by one thread.
 */
final class NewKeys {
  /** How many changes of one row's key are followed back, when the table has none of them. */
  private static final int MAX_CHAIN = 200;

  private static final int REMEMBERED = 64;

  private final DecoderContext around;
  private final SuspectNulls suspects;
  private final ToastEstimate outOfLine;
  private final RecordFormat.Decoder earlier;
  private final KeyChanges keyChanges;
  private final OldRows oldRows;
  private final boolean hasKey;
  private final Map<KafkaCoordinates, Decoded.Row> completed = new LinkedHashMap<>();
  private int chain;

  /** With a decoder of its own, for the old row's records. */
  NewKeys(
      DecoderContext around,
      ChangeTopics keyed,
      SuspectNulls suspects,
      RecordFormat.Decoder earlier) {
    ChangeOutliner outlines = new ChangeOutliner(keyed);
    LogIndex index = new LogIndex(outlines);
    this.around = around;
    this.suspects = suspects;
    this.earlier = earlier;
    this.hasKey = !keyed.keyColumns().isEmpty();
    this.outOfLine = new ToastEstimate(keyed, outlines);
    this.keyChanges = new KeyChanges(outlines, index);
    this.oldRows = new OldRows(keyed, new StoredRowReader(keyed, around.declared), outlines, index);
  }

  /** Whether Kafka has a delete of the same change just before this create. */
  boolean followsItsDelete(Found create) throws UnavailableException {
    try (LogReader log = new LogReader(around.topics)) {
      return keyChanges.deleteBeside(create, log) != null;
    }
  }

  /**
   * A row whose old values cannot be found stays a patch. The sink rejects that, unless it repeats
   * the row that the table has.
   */
  Decoded complete(Decoded.Row row, Found create) throws UnavailableException {
    return around.search((table, log) -> complete(row, create, table, log));
  }

  private Decoded complete(Decoded.Row row, Found create, Table table, LogReader log)
      throws UnavailableException {
    NamedRow named = around.named(row);
    // A dead letter can outlive its source topic.
    boolean isInKafka =
        StoredRowReader.reached(table, create.record()) < Long.MAX_VALUE
            && !log.partitions(create.record().topic()).isEmpty();
    Found delete = isInKafka ? keyChanges.deleteOf(create, log) : null;
    boolean isKeyChange = create.record().changesKey() || !row.unchanged().isEmpty();
    if (delete == null && !isKeyChange) {
      return row;
    }
    if (delete == null
        && around.reader == Reader.LIVE
        && KeyChanges.mayBeUnderWay(create.record(), log)) {
      throw new UnavailableException("The delete of a change of key has not reached Kafka", null);
    }
    Collection<String> key = around.keyFields(create.record());
    Set<String> nulls =
        around.reader == Reader.REPAIR
                || (delete != null && delete.change().before().hasMoreThan(key))
            ? Set.of()
            : suspects.in(create.change(), key);
    Set<String> leftOut = named.fieldsAt(row.unchanged());
    Map<String, NamedRow> old = Map.of();
    if (delete != null && hasKey && !(nulls.isEmpty() && leftOut.isEmpty())) {
      String position = String.valueOf(named.get(SystemColumns.SOURCE_POSITION.name()));
      old =
          oldRows.find(
              new OldRows.Question(delete, leftOut, nulls, position),
              table,
              log,
              record -> decodeEarlier(record, table, log));
    }
    for (String field : nulls) {
      NamedRow version = old.get(field);
      if (version != null && outOfLine.fieldsOf(version).contains(field)) {
        return suspects.refusal(field, "the value under the row's old key was large");
      } else if (version == null && suspects.lacksMarker(field) && around.reader != Reader.AUDIT) {
        return suspects.refusal(field, "the row under its old key cannot be found");
      }
    }
    Decoded.Row whole = filled(row, named, old);
    if (whole.unchanged().isEmpty()) {
      completed.put(KafkaCoordinates.of(create.record()), whole);
      if (completed.size() > REMEMBERED) {
        completed.remove(completed.keySet().iterator().next());
      }
    }
    return whole;
  }

  private static Decoded.Row filled(Decoded.Row row, NamedRow named, Map<String, NamedRow> old) {
    Map<Integer, Object> values = new HashMap<>();
    for (int position : row.unchanged()) {
      NamedRow version = old.get(named.form().fields.get(position));
      Object value = version == null ? null : version.valueFor(named.form(), position);
      if (value == null) {
        return row;
      }
      values.put(position, value);
    }
    return values.isEmpty()
        ? row
        : new Decoded.Row(
            named.with(values), row.eventTime(), row.schema(), List.of(), row.hasMisfit());
  }

  /** The old row may itself have come from a change of key. */
  private @Nullable NamedRow decodeEarlier(KafkaRecord record, Table table, LogReader log)
      throws UnavailableException {
    Decoded.Row known = completed.get(KafkaCoordinates.of(record));
    if (known != null) {
      return around.named(known);
    }
    Decoded decoded = earlier.decode(record);
    ChangeOutline change = around.outlines.of(record);
    if (decoded instanceof Decoded.Wait wait) {
      throw new UnavailableException(wait.reason(), null);
    } else if (decoded instanceof Decoded.Row row
        && change != null
        && change.isCreate()
        && (!row.unchanged().isEmpty() || !suspects.in(change, List.of()).isEmpty())) {
      if (chain == MAX_CHAIN) {
        return null;
      }
      chain++;
      try {
        decoded = complete(row, new Found(record, change), table, log);
      } finally {
        chain--;
      }
    }
    return decoded instanceof Decoded.Row row ? around.named(row) : null;
  }
}
