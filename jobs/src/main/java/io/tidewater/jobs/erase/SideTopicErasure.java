package io.tidewater.jobs.erase;

import io.tidewater.jobs.pipeline.PipelineSettings;
import io.tidewater.jobs.sidetopics.ByteSearch;
import io.tidewater.jobs.sidetopics.PrivateScreen;
import io.tidewater.jobs.sidetopics.SharedSubjectFinder;
import io.tidewater.jobs.sidetopics.SideTopicKind;
import io.tidewater.jobs.sidetopics.SubjectFinder;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.decode.UnavailableException;
import io.tidewater.operators.kafka.KafkaAccess;
import io.tidewater.operators.kafka.TopicException;
import io.tidewater.operators.kafka.TopicReader;
import io.tidewater.operators.side.Omitted;
import io.tidewater.operators.side.Seal;
import io.tidewater.operators.side.SealException;
import io.tidewater.operators.side.SideFormat;
import io.tidewater.operators.side.SideFormat.Stored;
import io.tidewater.operators.side.SideScreen;
import io.tidewater.operators.side.internal.TopicRewrite;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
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

  private final PipelineSettings pipeline;
  private final List<SideShare> shares;
  private final List<String> unusual;
  private final Seal seal;
  private final Map<String, SideTopicKind> topics = new LinkedHashMap<>();

  /**
   * Changes nothing yet. It takes in clear the subjects that {@link ByteSearch#canFind} rules out.
   */
  SideTopicErasure(PipelineSettings pipeline, List<SideShare> shares, List<String> unusual) {
    this.pipeline = pipeline;
    this.shares = shares;
    this.unusual = unusual;
    this.seal = new Seal(pipeline.connections()::secret);
    topics.put(pipeline.deadLetterTopic(), SideTopicKind.DEAD_LETTERS);
    topics.put(pipeline.repairTopic(), SideTopicKind.REPAIR);
    shares.forEach(
        share ->
            share.topics().forEach(topic -> topics.putIfAbsent(topic, SideTopicKind.DEAD_LETTERS)));
  }

  /** Removes the subjects. A removal that Kafka refuses is reported as a trace of the subject. */
  public Outcome remove(Brokers brokers) throws IOException, InterruptedException {
    return brokers.withBrokers(pipeline.brokers(), address -> visit(address, MAX_REWRITES));
  }

  /** Only counts their records. */
  public Outcome count(Brokers brokers) throws IOException, InterruptedException {
    return brokers.withBrokers(pipeline.brokers(), address -> visit(address, 0));
  }

  private Outcome unreached(String why) {
    return new Outcome(0, topics.keySet().stream().map(topic -> left(topic, why)).toList());
  }

  private Outcome visit(String brokers, int rewrites) {
    if (brokers.isEmpty()) {
      return unreached("the pipeline file names no brokers");
    }
    KafkaAccess kafka = new KafkaAccess(brokers, pipeline.connections()::kafka);
    if (!answers(kafka)) {
      return unreached(kafka + " does not answer");
    }
    List<String> traces = new ArrayList<>();
    long records = 0;
    for (Map.Entry<String, SideTopicKind> topic : topics.entrySet()) {
      var sweep = new Sweep(kafka, topic.getKey(), topic.getValue());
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

  /** A record in clear, and what may be kept of it if it has a subject. */
  private record Finding(Judge judge, Stored clear, boolean wasSealed, Optional<Stored> kept) {}

  /** Looks into one share's records of one topic. */
  private final class Judge {
    final SideShare share;
    final SideScreen.Check protection;
    final List<KafkaRecord> held = new ArrayList<>();
    private final SubjectFinder ofColumns;
    private final SharedSubjectFinder ofFields;

    Judge(SideShare share, SideTopicKind side) {
      this.share = share;
      this.protection = new PrivateScreen(share.parts(), seal, side).open();
      this.ofColumns = new SubjectFinder(share.parts(), side);
      this.ofFields = new SharedSubjectFinder(share.parts(), side);
    }

    Optional<Stored> withoutSubjects(Stored clear) throws IOException {
      try {
        Optional<Stored> kept = ofColumns.without(share.columns(), unusual, clear);
        return ofFields.without(share.fields(), unusual, kept.orElse(clear)).or(() -> kept);
      } catch (UnavailableException e) {
        throw new IOException(e.getMessage(), e);
      }
    }
  }

  private final class Sweep {
    private final KafkaAccess kafka;
    private final String topic;
    private final SideTopicKind side;
    private final IdentityHashMap<SideShare, Judge> judges = new IdentityHashMap<>();
    private final Set<List<Object>> found = new HashSet<>();
    private @Nullable String unreadable;

    Sweep(KafkaAccess kafka, String topic, SideTopicKind side) {
      this.kafka = kafka;
      this.topic = topic;
      this.side = side;
    }

    /** Gives the reason why a subject may be left, if any. */
    Optional<String> run(int rewrites) throws IOException {
      Set<Integer> tainted = search();
      for (int done = 0; done < rewrites && !tainted.isEmpty(); done++) {
        for (Judge judge : judges.values()) {
          if (!judge.held.isEmpty()) {
            Objects.requireNonNull(judge.share.versions()).apply(kafka.brokers()).apply(judge.held);
          }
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
      judges.values().forEach(judge -> judge.held.clear());
      TopicReader.read(
          kafka,
          topic,
          record -> {
            Finding finding = examine(record);
            if (finding != null && finding.kept.isPresent()) {
              KafkaRecord source = finding.clear.record().source();
              if (side == SideTopicKind.REPAIR
                  && finding.judge.share.versions() != null
                  && finding.kept.get().omitted() == Omitted.ERASED
                  && finding.clear.omitted() == Omitted.NOTHING) {
                finding.judge.held.add(source);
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
      Finding finding = examine(record);
      if (finding == null) {
        return null;
      }
      SideShare share = finding.judge.share;
      if (finding.kept.isEmpty()
          && (finding.wasSealed || !share.parts().hasPrivateFields() || !share.isCurrent())) {
        return null;
      }
      Stored kept = finding.kept.orElse(finding.clear);
      // Whoever sealed it may have known of private fields that this share does not.
      return SideFormat.write(
          topic, finding.wasSealed ? seal.close(kept) : finding.judge.protection.screen(kept));
    }

    /** Null for a record of no share, and for one that cannot be read. */
    private @Nullable Finding examine(ConsumerRecord<byte[], byte[]> record) throws IOException {
      try {
        Stored stored = SideFormat.isForeign(record) ? null : SideFormat.read(record);
        for (SideShare share : shares) {
          if (stored != null && share.owns().test(topic, stored)) {
            Judge judge = judges.computeIfAbsent(share, unused -> new Judge(share, side));
            Stored clear = seal.open(stored);
            return new Finding(judge, clear, stored.isSealed(), judge.withoutSubjects(clear));
          }
        }
      } catch (TopicException | SealException e) {
        unreadable = e.getMessage();
      }
      return null;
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
}
