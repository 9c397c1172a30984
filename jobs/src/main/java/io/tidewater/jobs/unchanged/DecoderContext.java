package io.tidewater.jobs.unchanged;

import io.tidewater.jobs.table.access.TableAccess;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.UnavailableException;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** What the parts of one decoder share: its table, its topics, and the forms of its rows. */
final class DecoderContext {
  /** Work with the table and Kafka. */
  interface Search<T> {
    T in(Table table, LogReader log) throws UnavailableException;
  }

  final ChangeTopics topics;
  final Schema declared;
  final CompletingFormat.Reader reader;
  final ChangeOutliner outlines;
  private final TableAccess table;
  private final Function<Decoded.Row, Schema> schemas;
  private final NamedRow.Form declaredForm;
  private final Map<Integer, NamedRow.Form> forms = new HashMap<>();
  private final Map<TopicPartition, Long> firstOffsets = new HashMap<>();
  private @Nullable KafkaRecord last;

  DecoderContext(CompletingFormat format, Function<Decoded.Row, Schema> schemas) {
    this.topics = format.topics();
    this.declared = format.declared();
    this.reader = format.reader();
    this.table = format.table();
    this.schemas = schemas;
    this.outlines = new ChangeOutliner(topics);
    this.declaredForm = new NamedRow.Form(declared, topics);
  }

  NamedRow named(Decoded.Row row) {
    return new NamedRow(
        row.schema() == Decoded.DECLARED_SCHEMA
            ? declaredForm
            : forms.computeIfAbsent(
                row.schema(), id -> new NamedRow.Form(schemas.apply(row), topics)),
        row.row());
  }

  /** The topics, with the Kafka key's columns for a key if the pipeline has none. */
  ChangeTopics keyedFor(KafkaRecord record) throws UnavailableException {
    return topics.keyColumns().isEmpty() ? topics.orKeyedBy(outlines.primaryKey(record)) : topics;
  }

  /** The fields that identify the record's row, as far as they are known. */
  Collection<String> keyFields(KafkaRecord record) throws UnavailableException {
    return topics.keyColumns().isEmpty() ? outlines.primaryKey(record) : outlines.keyFields();
  }

  void meet(KafkaRecord record) {
    if (last == null
        || last.partition() != record.partition()
        || !last.topic().equals(record.topic())) {
      firstOffsets.putIfAbsent(LogReader.partitionOf(record), record.offset());
      last = record;
    }
  }

  /** That of the first record which the decoder has met in this one's partition. */
  long firstOffset(KafkaRecord record) {
    return firstOffsets.getOrDefault(LogReader.partitionOf(record), record.offset());
  }

  <T> T search(Search<T> search) throws UnavailableException {
    try (LogReader log = new LogReader(topics)) {
      return table.with(
          now -> {
            try {
              return search.in(now, log);
            } catch (UnavailableException e) {
              throw new CompletionException(e);
            }
          });
    } catch (CompletionException e) {
      if (e.getCause() instanceof UnavailableException unavailable) {
        throw unavailable;
      }
      throw e;
    }
  }
}
