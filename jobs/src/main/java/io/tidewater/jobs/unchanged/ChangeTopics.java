package io.tidewater.jobs.unchanged;

import io.tidewater.jobs.keys.KeyEncodings;
import io.tidewater.jobs.pipeline.Connections;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.table.access.TableAccess;
import io.tidewater.operators.decode.ChangeLog;
import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.RowShape;
import io.tidewater.operators.decode.SystemColumns;
import io.tidewater.operators.format.internal.debezium.ChangeOutline;
import io.tidewater.operators.format.internal.numbers.NumberStore;
import io.tidewater.operators.format.internal.select.Selection;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.operators.side.Seal;
import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How a task reads a pipeline's changes for itself, from the source topics and the side topics.
 *
 * @param keyColumns those that identify a row at the source. An ingest's file does not name them
 * @param keys the encoding of Kafka keys
 * @param repair null if the pipeline has no repair topic
 * @param tableId the UUID of the table of rows, which the pipeline's sealed records name
 */
public record ChangeTopics(
    KafkaAccess kafka,
    RowShape shape,
    List<Column> keyColumns,
    Encoding values,
    Encoding keys,
    Selection selection,
    String deadLetters,
    @Nullable String repair,
    Seal seal,
    String tableId)
    implements Serializable {
  /** For a pipeline whose records are a change log. */
  public static ChangeTopics of(
      Pipeline pipeline, RowShape shape, Encoding values, TableAccess table) {
    Connections connections = pipeline.connections();
    List<Column> key =
        shape.columns().stream()
            .filter(column -> shape.deletes() != null && shape.key().contains(column.name()))
            .toList();
    Pipeline.Late late = pipeline.late();
    return new ChangeTopics(
        pipeline.kafka(),
        shape,
        key,
        values,
        KeyEncodings.ofFields(pipeline, NumberStore.NONE),
        pipeline.target().selection(),
        pipeline.deadLetterTopic(),
        late.usesTopic() ? late.topic() : null,
        new Seal(connections::secret),
        table.with(now -> now.uuid().toString()));
  }

  List<String> sideTopics() {
    return repair == null ? List.of(deadLetters) : List.of(deadLetters, repair);
  }

  ChangeLog log() {
    return Objects.requireNonNull(shape.changeLog());
  }

  /** Whether an update may lack any column, and not only a large value as Debezium's do. */
  public boolean hasSparseUpdates() {
    return log().tool() != ChangeLog.Tool.DEBEZIUM;
  }

  /** Whether a history's change can replace one that is not the one before it. */
  boolean mayRevisitInstants() {
    return shape.keepsEveryChange()
        && !shape.eventTime().equals(SystemColumns.SOURCE_TIMESTAMP.name());
  }

  /** Whether a key has one row. */
  boolean isMirror() {
    return shape.removesRows();
  }

  /** Whether an update can act as a delete of its key, although the database keeps the row. */
  boolean mayHideRows() {
    RowShape.Deletes deletes = shape.deletes();
    return deletes != null && (deletes.when() != null || shape.computation().where() != null);
  }

  /**
   * The same, keyed by the columns of these fields, if the pipeline has no key and has them all.
   */
  ChangeTopics orKeyedBy(Set<String> fields) {
    List<Column> columns =
        shape.columns().stream().filter(column -> fields.contains(fieldOf(column))).toList();
    return keyColumns.isEmpty() && columns.size() >= fields.size()
        ? new ChangeTopics(
            kafka, shape, columns, values, keys, selection, deadLetters, repair, seal, tableId)
        : this;
  }

  boolean isKey(String column) {
    return keyColumns.stream().anyMatch(key -> key.name().equals(column));
  }

  /** Those of the user's columns that have these names. */
  List<Column> columns(Collection<String> names) {
    return shape.columns().stream().filter(column -> names.contains(column.name())).toList();
  }

  /** The folded name of the top-level field that fills a column, declared or added. */
  String fieldOf(String column) {
    return columns(List.of(column)).stream()
        .findAny()
        .map(ChangeTopics::fieldOf)
        .orElseGet(() -> ChangeOutline.Fields.fold(column));
  }

  static String fieldOf(Column column) {
    return ChangeOutline.Fields.fold(column.from().get(0));
  }
}
