package io.tidewater.operators.format.internal.evolution;

import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.Payload;
import io.tidewater.operators.decode.SourceFields;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.format.internal.envelope.RecordContent;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Tells the table when the rows of a partition come with other fields than before. */
final class FieldWatch {
  // Producers that take turns with their schemas must not cause a commit at each turn.
  private static final int MAX_RETURNS = 2;
  private static final int MAX_SETS_IN_TOPIC = 100;

  private static final class Topic {
    final Map<Integer, SourceFields> byPartition = new HashMap<>();
    final Map<SourceFields, Integer> reports = new HashMap<>();
  }

  private final @Nullable Evolution table;
  private final ImageFields images = new ImageFields();
  private final Map<String, Topic> topics = new HashMap<>();

  FieldWatch(@Nullable Evolution table) {
    this.table = table;
  }

  /** Takes a record that has become a row. */
  @SuppressWarnings("ReferenceEquality") // Comparing the sets would slow every record.
  void saw(RecordContent content, KafkaRecord record) throws UnavailableException {
    SourceFields fields = table == null ? null : fieldsOf(content);
    if (table == null || fields == null) {
      return;
    }
    Topic topic = topics.computeIfAbsent(record.topic(), unused -> new Topic());
    SourceFields previous = topic.byPartition.get(record.partition());
    if (fields == previous) {
      return;
    }
    int reports = topic.reports.getOrDefault(fields, 0);
    boolean isNews =
        reports == 0
            ? topic.reports.size() < MAX_SETS_IN_TOPIC
            : previous != null && !previous.equals(fields) && reports <= MAX_RETURNS;
    if (isNews) {
      long committedAt =
          content instanceof RecordContent.Write write
              ? write.origin().committedAt()
              : record.timestamp();
      table.note(
          new FieldsSeen(record.topic(), committedAt, record.timestamp(), record.offset(), fields));
      topic.reports.put(fields, reports + 1);
    }
    topic.byPartition.put(record.partition(), fields);
  }

  @SuppressWarnings("ReferenceEquality") // It is a marker.
  private @Nullable SourceFields fieldsOf(RecordContent content) {
    Payload row = content.row();
    if (row == null
        || content instanceof RecordContent.Delete
        || row.written() == SourceFields.UNKNOWN) {
      return null;
    }
    return row.schema() == null && content instanceof RecordContent.Write write
        ? images.of(row, write.unchanged())
        : row.written();
  }
}
