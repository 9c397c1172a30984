package io.tidewater.jobs.erase;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.jobs.sidetopics.ByteSearch;
import io.tidewater.jobs.sidetopics.OwnRecords;
import io.tidewater.jobs.sidetopics.PrivateScreen;
import io.tidewater.jobs.sidetopics.RecordEncodings;
import io.tidewater.jobs.sidetopics.SideTopicKind;
import io.tidewater.jobs.sidetopics.SubjectColumn;
import io.tidewater.jobs.sidetopics.SubjectFinder;
import io.tidewater.jobs.table.columns.ScalarColumn;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.operators.kafka.TopicException;
import io.tidewater.operators.kafka.TopicReader;
import io.tidewater.operators.side.Omitted;
import io.tidewater.operators.side.SealException;
import io.tidewater.operators.side.SideFormat;
import io.tidewater.operators.side.SideFormat.Stored;
import io.tidewater.operators.side.SideScreen;
import io.tidewater.operators.side.internal.TopicRewrite;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.table.data.StringData;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;

/**
 * Erases subjects from a pipeline's side topics, and proves it. Each of their records gives way to
 * one that has only its coordinates, so offsets and counts stay as they are.
 */
public final class SideTopicErasure {
  private static final int MAX_REWRITES = 3;
  private static final Duration PATIENCE = Duration.ofSeconds(15);
  private static final String TOPIC_NOTE = "side-topic.";

  /**
   * What was done.
   *
   * @param records the source records that a subject was found in
   * @param traces a sentence for each topic where one is, or may be, left
   */
  public record Outcome(long records, List<String> traces) {}

  /** Provides the brokers' address. */
  public interface Brokers {
    /** Runs the work with the file's brokers, or with the embedded broker if it names none. */
    default <T> T withBrokers(String inFile, Function<String, T> work)
        throws IOException, InterruptedException {
      return work.apply(inFile);
    }
  }

  private final Pipeline pipeline;
  private final Function<Pipeline, LateEventVersions> table;
  private final RecordEncodings parts;
  private final OwnRecords own;
  private final List<SubjectColumn> columns;
  private final List<String> unusual;
  private final boolean isOfKey;
  private final Map<String, SideTopicKind> topics = new LinkedHashMap<>();

  /**
   * Changes nothing yet.
   *
   * @param subjects as rows hold them, and in clear
   * @param table opens the table of rows for a pipeline that has its brokers
   */
  public SideTopicErasure(
      PipelineProgress progress,
      RecordEncodings parts,
      ScalarColumn column,
      List<Object> subjects,
      Function<Pipeline, LateEventVersions> table) {
    Set<Object> known =
        subjects.stream().map(SideTopicErasure::comparable).collect(Collectors.toSet());
    var subjectColumn =
        new SubjectColumn(parts.shape(), column, value -> known.contains(comparable(value)));
    this.parts = parts;
    this.isOfKey = parts.shape().key().contains(column.name());
    this.own = OwnRecords.of(progress);
    this.columns = List.of(subjectColumn);
    this.unusual =
        subjects.stream()
            .filter(subject -> subject instanceof String || subject instanceof StringData)
            .map(Object::toString)
            .filter(text -> !ByteSearch.canFind(text))
            .toList();
    this.pipeline = progress.pipeline();
    this.table = table;
    topics.put(pipeline.deadLetterTopic(), SideTopicKind.DEAD_LETTERS);
    topics.put(pipeline.late().topic(), SideTopicKind.REPAIR);
    // The topics may have had other names.
    PipelineProgress staged = progress.staged();
    Stream.of(staged.live(), staged.repair(), staged.replay(), staged.backfill())
        .flatMap(job -> job.notes().keySet().stream())
        .filter(note -> note.startsWith(TOPIC_NOTE))
        .forEach(
            note ->
                topics.putIfAbsent(
                    note.substring(TOPIC_NOTE.length()), SideTopicKind.DEAD_LETTERS));
  }

  /** Removes the subjects. A removal that Kafka refuses is reported as a trace of the subject. */
  public Outcome remove(Brokers brokers) throws IOException, InterruptedException {
    return brokers.withBrokers(
        pipeline.source().brokers(), address -> visit(address, MAX_REWRITES));
  }

  /** Only counts their records. */
  public Outcome count(Brokers brokers) throws IOException, InterruptedException {
    return brokers.withBrokers(pipeline.source().brokers(), address -> visit(address, 0));
  }

  private Outcome unreached(String why) {
    return new Outcome(0, topics.keySet().stream().map(topic -> left(topic, why)).toList());
  }

  private Outcome visit(String brokers, int rewrites) {
    if (brokers.isEmpty()) {
      return unreached("the pipeline file names no brokers");
    }
    Pipeline connected = pipeline.withBrokers(brokers);
    KafkaAccess kafka = connected.kafka();
    if (!answers(kafka)) {
      return unreached(kafka + " does not answer");
    }
    List<String> traces = new ArrayList<>();
    long records = 0;
    for (Map.Entry<String, SideTopicKind> topic : topics.entrySet()) {
      var sweep = new Sweep(connected, topic.getKey(), topic.getValue());
      try {
        sweep.run(rewrites).ifPresent(why -> traces.add(left(topic.getKey(), why)));
      } catch (InterruptException e) {
        throw e;
      } catch (IOException | TopicException | KafkaException e) {
        traces.add(left(topic.getKey(), String.valueOf(e.getMessage())));
      }
      records += sweep.found.size();
    }
    return new Outcome(records, traces);
  }

  private final class Sweep {
    private final Pipeline connected;
    private final KafkaAccess kafka;
    private final String topic;
    private final SubjectFinder finder;
    private final SideScreen.Check protection;
    private final Set<List<Object>> found = new HashSet<>();
    private final boolean holdsVersions;
    private final List<KafkaRecord> held = new ArrayList<>();
    private @Nullable String unreadable;

    Sweep(Pipeline connected, String topic, SideTopicKind side) {
      this.connected = connected;
      this.kafka = connected.kafka();
      this.topic = topic;
      this.holdsVersions = side == SideTopicKind.REPAIR && parts.hasVersions() && !isOfKey;
      this.finder = new SubjectFinder(parts, side);
      this.protection = new PrivateScreen(parts, own.seal(), side).open();
    }

    /** Gives the reason why a subject may be left, if any. */
    Optional<String> run(int rewrites) throws IOException {
      Set<Integer> tainted = search();
      for (int done = 0; done < rewrites && !tainted.isEmpty(); done++) {
        if (!held.isEmpty()) {
          table.apply(connected).apply(held);
        }
        for (int partition : tainted) {
          TopicRewrite.run(kafka, new TopicPartition(topic, partition), this::replacement);
        }
        tainted = search();
      }
      return rewrites > 0 && !tainted.isEmpty()
          ? Optional.of("records of one keep arriving, from a job that does not know of the ban")
          : Optional.ofNullable(unreadable);
    }

    /** It reads as any consumer would, and so also the copies that a crash has left. */
    private Set<Integer> search() throws IOException {
      Set<Integer> tainted = new TreeSet<>();
      unreadable = null;
      held.clear();
      TopicReader.read(
          kafka,
          topic,
          record -> {
            Stored clear = ownInClear(record);
            Stored kept = clear == null ? null : withoutSubjects(clear).orElse(null);
            if (clear != null && kept != null) {
              KafkaRecord source = clear.record().source();
              if (holdsVersions
                  && clear.isOf(own)
                  && kept.omitted() == Omitted.ERASED
                  && clear.omitted() == Omitted.NOTHING) {
                held.add(source);
              }
              found.add(
                  List.of(source.topic(), source.epoch(), source.partition(), source.offset()));
              tainted.add(record.partition());
            }
          });
      return tainted;
    }

    /** A record from before its fields were private is sealed on the way. */
    private @Nullable ProducerRecord<byte[], byte[]> replacement(
        ConsumerRecord<byte[], byte[]> record) throws IOException {
      Stored clear = ownInClear(record);
      if (clear == null) {
        return null;
      }
      Optional<Stored> kept = withoutSubjects(clear);
      boolean wasSealed = SideFormat.read(record).isSealed();
      if (kept.isEmpty() && (wasSealed || !parts.hasPrivateFields() || !clear.isOf(own))) {
        return null;
      }
      return SideFormat.write(topic, protection.screen(kept.orElse(clear)));
    }

    private Optional<Stored> withoutSubjects(Stored clear) throws IOException {
      try {
        return finder.without(columns, unusual, clear);
      } catch (UnavailableException e) {
        throw new IOException(e.getMessage(), e);
      }
    }

    /** Null for another pipeline's record, and for one that cannot be read. */
    private @Nullable Stored ownInClear(ConsumerRecord<byte[], byte[]> record) {
      try {
        Stored stored = SideFormat.isForeign(record) ? null : SideFormat.read(record);
        return stored != null && (stored.isOf(own) || isOfFormerTable(stored))
            ? own.seal().open(stored)
            : null;
      } catch (TopicException | SealException e) {
        unreadable = e.getMessage();
        return null;
      }
    }

    /** A table that was dropped or replaced leaves records that no other pipeline would erase. */
    private boolean isOfFormerTable(Stored stored) {
      return topic.startsWith(pipeline.name() + ".")
          && own.sourceTopics().contains(stored.record().source().topic());
    }
  }

  private static String left(String topic, String why) {
    return "%s: the topic may still hold a subject: %s".formatted(topic, why);
  }

  private static boolean answers(KafkaAccess kafka) {
    Admin admin;
    try {
      admin = kafka.admin();
    } catch (KafkaException e) {
      return false;
    }
    try {
      admin.describeCluster().clusterId().get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
      return true;
    } catch (ExecutionException | TimeoutException e) {
      return false;
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    } finally {
      admin.close(Duration.ZERO);
    }
  }

  private static Object comparable(Object value) {
    return value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : value;
  }
}
