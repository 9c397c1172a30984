package io.tidewater.jobs.unchanged;

import io.tidewater.jobs.table.access.Outages;
import io.tidewater.jobs.unchanged.CompletingFormat.Reader;
import io.tidewater.jobs.unchanged.LogIndex.Found;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.debezium.ChangeOutline;
import io.tidewater.operators.format.internal.rules.RowRules;
import io.tidewater.operators.side.SealException;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Objects;
import java.util.Set;
import org.apache.flink.table.data.StringData;
import org.apache.flink.types.RowKind;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The decoder of a {@link CompletingFormat}. A whole row passes through after a look at its nulls.
 */
public final class CompletingDecoder implements RecordFormat.Decoder {
  private static final Logger LOG = LoggerFactory.getLogger(CompletingDecoder.class);
  private static final int REMEMBERED_DELETES = 4096;
  private static final StringData CREATE = StringData.fromString("c");
  private static final StringData DELETE = StringData.fromString("d");
  private static final StringData READ = StringData.fromString("r");

  private final RecordFormat format;
  private final RecordFormat.Decoder decoder;
  private final DecoderContext around;
  private final SuspectNulls suspects;
  private final NullUpdates nullUpdates;
  private final KeyOnlyDeletes deletes;
  private final ExpressionInputs inputs;
  private final @Nullable ReturningRows returning;

  /** Their places in the database's log tell a change of key that has lost its header. */
  private final Set<Long> recentDeletes = new LinkedHashSet<>();

  /** Those whose changes have turned out not to be PostgreSQL's. */
  private final Set<String> otherTopics = new HashSet<>();

  private @Nullable NewKeys newKeys;

  CompletingDecoder(CompletingFormat completing, DecoderContext around) {
    ChangeTopics topics = completing.topics();
    this.format = completing.format();
    this.decoder = format.newDecoder();
    this.around = around;
    ToastEstimate outOfLine = new ToastEstimate(topics, around.outlines);
    this.suspects = new SuspectNulls(topics, outOfLine, completing.known());
    this.inputs = new ExpressionInputs(topics.shape(), outOfLine, around.outlines);
    this.returning = ReturningRows.of(around);
    this.nullUpdates = new NullUpdates(around, suspects);
    this.deletes = new KeyOnlyDeletes(topics, around.outlines);
  }

  @Override
  public Decoded decode(KafkaRecord record) {
    Decoded decoded = decoder.decode(record);
    if (otherTopics.contains(record.topic())) {
      return decoded;
    }
    around.meet(record);
    try {
      Decoded refusal =
          decoded instanceof Decoded.Row || decoded instanceof Decoded.Ignored
              ? inputs.refusal(record, around)
              : null;
      if (refusal != null) {
        decoded = refusal;
      } else if (decoded instanceof Decoded.Row row) {
        decoded = check(row, record);
      } else if (RowRules.isFiltered(decoded)) {
        decoded = Objects.requireNonNullElse(refusalOfFiltered(record), decoded);
      }
      if (returning != null && decoded instanceof Decoded.Row row) {
        decoded = returning.complete(row, record);
      }
      nullUpdates.follow(record, decoded);
      return decoded;
    } catch (UnavailableException e) {
      return new Decoded.Wait(String.valueOf(e.getMessage()));
    } catch (TopicAuthorizationException e) {
      return new Decoded.Wait(
          "A row's earlier versions are looked for in %s, which this user may not read; grant Read"
              .formatted(e.unauthorizedTopics()));
    } catch (SealException e) {
      return new Decoded.Stop(String.valueOf(e.getMessage()));
    } catch (RuntimeException e) {
      Outages.rethrowIfLasting(e);
      LOG.warn("Could not look for the earlier versions of {}", KafkaCoordinates.of(record), e);
      return new Decoded.Wait("The table or Kafka cannot be read for a row's earlier versions");
    }
  }

  /** Whether a job may have refused this row for what it knew of the earlier versions. */
  public boolean restsOnEarlierVersions(Decoded.Row row) {
    return !row.unchanged().isEmpty() || suspects.mayBeIn(around.named(row));
  }

  private Decoded check(Decoded.Row row, KafkaRecord record) throws UnavailableException {
    NamedRow named = around.named(row);
    Object op = named.get(SystemColumns.SOURCE_OP.name());
    boolean lacksOldValues = CREATE.equals(op) && !row.unchanged().isEmpty();
    boolean hasNulls =
        around.reader != Reader.REPAIR && !READ.equals(op) && suspects.mayBeIn(named);
    ChangeOutline change =
        DELETE.equals(op) || lacksOldValues || hasNulls ? around.outlines.of(record) : null;
    if (change == null) {
      return row;
    } else if (!change.isPostgres()) {
      otherTopics.add(record.topic());
      return row;
    } else if (change.isDelete()) {
      remember(change.lsn());
      return Objects.requireNonNullElse(deletes.refusal(change, record), row);
    }
    Set<String> nulls = suspects.in(change, around.keyFields(record));
    if (row.row().getRowKind() == RowKind.DELETE) {
      nulls = inputs.readByFilter(nulls);
      if (nulls.isEmpty()) {
        return row;
      }
    }
    if (change.isUpdate()) {
      return nulls.isEmpty() ? row : nullUpdates.judge(row, nulls, record);
    }
    Found create = new Found(record, change);
    return lacksOldValues || (!nulls.isEmpty() && mayChangeKey(create))
        ? newKeys(record).complete(row, create)
        : row;
  }

  /** Null unless the filter may have failed for a null that stands for an unchanged value. */
  private @Nullable Decoded refusalOfFiltered(KafkaRecord record) throws UnavailableException {
    ChangeOutline change =
        inputs.readByFilter(suspects.fields()).isEmpty() ? null : around.outlines.of(record);
    if (change == null || !(change.isUpdate() || record.changesKey())) {
      return null;
    }
    Set<String> nulls = inputs.readByFilter(suspects.in(change, around.keyFields(record)));
    return nulls.isEmpty() ? null : nullUpdates.refusalOfFiltered(nulls, record);
  }

  private boolean mayChangeKey(Found create) throws UnavailableException {
    KafkaRecord record = create.record();
    if (record.changesKey() || recentDeletes.contains(create.change().lsn())) {
      return true;
    }
    boolean hasMissedDelete =
        around.reader == Reader.LIVE
            && record.offset() > 0
            && record.offset() < around.firstOffset(record) + KeyChanges.OFFSETS_APART;
    return around.reader == Reader.REPLAY
        || (hasMissedDelete && newKeys(record).followsItsDelete(create));
  }

  private void remember(long lsn) {
    if (lsn != ChangeOutline.NO_LSN
        && recentDeletes.add(lsn)
        && recentDeletes.size() > REMEMBERED_DELETES) {
      recentDeletes.remove(recentDeletes.iterator().next());
    }
  }

  private NewKeys newKeys(KafkaRecord record) throws UnavailableException {
    if (newKeys == null) {
      newKeys = new NewKeys(around, around.keyedFor(record), suspects, format.newDecoder());
    }
    return newKeys;
  }
}
