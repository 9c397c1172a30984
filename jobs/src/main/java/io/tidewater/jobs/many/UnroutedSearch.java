package io.tidewater.jobs.many;

import io.tidewater.jobs.decoding.PipelineFields;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.PipelineSettings;
import io.tidewater.jobs.pipeline.many.NameText;
import io.tidewater.jobs.pipeline.many.TableRoute;
import io.tidewater.jobs.pipeline.many.TableScout;
import io.tidewater.jobs.pipeline.many.TableSet;
import io.tidewater.jobs.sidetopics.FieldMatcher;
import io.tidewater.jobs.sidetopics.UnroutedRecords;
import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.RecordField;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.internal.routing.RouteDirectory;
import io.tidewater.operators.kafka.TopicException;
import io.tidewater.operators.side.Omitted;
import io.tidewater.operators.side.Seal;
import io.tidewater.operators.side.SealException;
import io.tidewater.operators.side.SideFormat;
import io.tidewater.operators.side.SideFormat.Stored;
import io.tidewater.operators.side.internal.SideConsumer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.flink.util.ExceptionUtils;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Looks through the dead letters that belong to no table, when the live job starts. A scout resumes
 * past their records, and would miss a text that can have a table by now.
 */
final class UnroutedSearch {
  private static final Logger LOG = LoggerFactory.getLogger(UnroutedSearch.class);
  private static final int MAX_REMEMBERED_TEXTS = 100_000;

  /** Gives a text its table if it can, as if the scout had found it. */
  interface Admitter {
    RouteDirectory.Admission admit(TableScout scout, String text, KafkaRecord record)
        throws Exception;
  }

  private record Lookout(TableScout scout, RecordField.Reader field, FieldMatcher matcher) {}

  private final TableSet set;
  private final Map<TopicPartition, Long> oldest = new HashMap<>();
  private final Map<String, Integer> epochs = new HashMap<>();
  private final Map<String, RouteDirectory.Admission.Admitted> tables = new LinkedHashMap<>();
  private boolean hasRun;

  UnroutedSearch(TableSet set) {
    this.set = set;
  }

  /** Reads the dead-letter topic, and returns the tables that its texts have. */
  synchronized List<RouteDirectory.Admission.Admitted> run(
      List<TableScout> scouts, Admitter admitter) {
    try {
      search(scouts, admitter);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    hasRun = true;
    return List.copyOf(tables.values());
  }

  private void search(List<TableScout> scouts, Admitter admitter) throws IOException {
    List<Lookout> lookouts = new ArrayList<>();
    for (TableScout scout : scouts) {
      Pipeline entry = set.fileOf(scout).pipeline();
      lookouts.add(
          new Lookout(
              scout,
              PipelineFields.of(entry, scout.field()).newReader(),
              new FieldMatcher(PipelineFields.matches(entry))));
    }
    Set<List<String>> asked = new HashSet<>();
    read(
        set.common(),
        stored -> UnroutedRecords.includes(set.common().name(), stored),
        (place, stored) -> {
          KafkaRecord record = stored.record().source();
          oldest.merge(
              new TopicPartition(record.topic(), record.partition()), record.offset(), Math::min);
          epochs.merge(record.topic(), record.epoch(), Math::max);
          for (Lookout lookout : lookouts) {
            String text = stored.omitted() == Omitted.NOTHING ? textIn(record, lookout) : null;
            if (asked.size() == MAX_REMEMBERED_TEXTS) {
              asked.clear();
            }
            if (text != null
                && asked.add(List.of(lookout.scout.name(), text))
                && admitter.admit(lookout.scout, text, record)
                    instanceof RouteDirectory.Admission.Admitted admitted) {
              tables.put(admitted.route(), admitted);
            }
          }
        });
  }

  /** Whether some of the records may be this table's. A file without scouts may have had some. */
  synchronized boolean concerns(TableRoute route) {
    if (!hasRun) {
      var unused =
          run(
              List.of(),
              (scout, text, record) -> {
                throw new IllegalStateException("There is no scout");
              });
    }
    return route.text() != null
        ? tables.containsKey(route.table())
        : route.topics().stream().anyMatch(epochs::containsKey);
  }

  /** The same, but it reads nothing. */
  synchronized boolean mayConcern(TableRoute route) {
    return !hasRun || concerns(route);
  }

  /** Whether the source, which starts at these offsets, may have dropped one of the records. */
  synchronized boolean reachesBefore(Map<TopicPartition, Long> starts) {
    return starts.entrySet().stream()
        .anyMatch(
            start ->
                epochOf(start.getKey().topic()) > 0
                    || oldest.getOrDefault(start.getKey(), Long.MAX_VALUE) < start.getValue());
  }

  /** That of the newest record of a source topic. */
  synchronized int epochOf(String topic) {
    return epochs.getOrDefault(topic, 0);
  }

  /** Takes a record of the dead-letter topic, in clear. */
  interface Visitor {
    void visit(ConsumerRecord<byte[], byte[]> place, Stored record) throws Exception;
  }

  /**
   * Visits the wanted records. One that cannot be opened must not keep every table from starting.
   */
  static void read(PipelineSettings pipeline, Predicate<Stored> isWanted, Visitor visitor)
      throws IOException {
    var seal = new Seal(pipeline.connections()::secret);
    Set<String> faults = new HashSet<>();
    SideConsumer.read(
        pipeline.kafka(),
        pipeline.deadLetterTopic(),
        fetched -> {
          Stored clear = null;
          try {
            Stored stored = SideFormat.isForeign(fetched) ? null : SideFormat.read(fetched);
            clear = stored != null && isWanted.test(stored) ? seal.open(stored) : null;
          } catch (TopicException | SealException e) {
            if (faults.add(e.getClass().getName())) {
              LOG.warn("Some dead letters are passed over: {}", e.getMessage());
            }
          }
          try {
            if (clear != null) {
              visitor.visit(fetched, clear);
            }
          } catch (Exception e) {
            ExceptionUtils.rethrowIOException(e);
          }
        });
  }

  private static @Nullable String textIn(KafkaRecord record, Lookout lookout)
      throws UnavailableException {
    try {
      String text =
          record.value() != null
                  && lookout.scout.topics().contains(record.topic())
                  && lookout.matcher.matches(record)
              ? lookout.field.textIn(record)
              : null;
      return text != null && NameText.faultIn(text).isEmpty() ? text : null;
    } catch (BadValueException e) {
      return null;
    }
  }
}
