package io.tidewater.operators.source;

import io.tidewater.operators.decode.RecordFormat;
import io.tidewater.operators.kafka.KafkaAccess;
import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * Reads and decodes the committed records of Kafka topics, with a watermark for each partition.
 *
 * <p>After the records of each fetch comes a {@link Reading.Report} of their offsets, and no
 * checkpoint barrier ever falls between the two. The source never skips a record silently: when
 * offsets have expired, or a topic was recreated, it stops with a {@link SourceStoppedException}.
 *
 * <pre>{@code
 * DataStream<Reading> readings =
 *     TopicSource.builder(kafka, List.of("orders"), new JsonFormat(shape))
 *         .build()
 *         .addTo(environment, "orders-source");
 * }</pre>
 */
public final class TopicSource {

  /** Each reader's gauge of the records that it has read since it started. */
  public static final String READ_METRIC = "recordsRead";

  /** Each reader's gauge of the dead letters among those records. */
  public static final String DEAD_METRIC = "deadLettersRead";

  /**
   * Each reader's gauge of the offsets that are left to read, under Flink's standard name. It is
   * NaN while that is unknown.
   */
  public static final String LAG_METRIC = "pendingRecords";

  /**
   * Each reader's gauge of how many of its partitions have yet to reach their {@link
   * TopicSourceBuilder#pauseAt} offset; -1 until it has been given its partitions, and while it
   * awaits the last watermark.
   */
  public static final String BEHIND_METRIC = "partitionsBehind";

  /** Each reader's gauge of its partitions that wait for a schema registry or a catalog. */
  public static final String WAITING_METRIC = "partitionsWaiting";

  /** Flink cuts an operator's name to 80 characters in metrics, and puts "Source: " before it. */
  private static final int MAX_NAME_TOPICS_LENGTH = 50;

  private final SourceSettings settings;

  TopicSource(SourceSettings settings) {
    this.settings = settings;
  }

  /** For a source that reads for many tables at once. */
  @Internal
  public SourceSettings settings() {
    return settings;
  }

  /** Returns a builder for a source of these topics. */
  public static TopicSourceBuilder builder(
      KafkaAccess kafka, List<String> topics, RecordFormat format) {
    return new TopicSourceBuilder(kafka, topics, format);
  }

  /** Adds the source to a job, as an operator with this uid. Rows carry their event time. */
  public SingleOutputStreamOperator<Reading> addTo(
      StreamExecutionEnvironment environment, String uid) {
    return environment
        .fromSource(
            new FlinkSource(settings),
            // The readers emit the watermarks: only they know which partitions have a backlog.
            WatermarkStrategy.noWatermarks(),
            nameOf(settings.topics()),
            readingType())
        .uid(uid)
        .setDescription("Reads and decodes " + String.join(", ", settings.topics()));
  }

  /** The type of the stream that {@link #addTo} returns. */
  public TypeInformation<Reading> readingType() {
    return ReadingCodec.readings(settings.format().rowType());
  }

  /** The operator's name in Flink's UI and in metrics: the first topics, and how many follow. */
  static String nameOf(List<String> topics) {
    String first = topics.get(0);
    StringBuilder listed =
        new StringBuilder(
            first.length() > MAX_NAME_TOPICS_LENGTH
                ? first.substring(0, MAX_NAME_TOPICS_LENGTH - 3) + "..."
                : first);
    int shown = 1;
    while (shown < topics.size()
        && listed.length() + 2 + topics.get(shown).length() <= MAX_NAME_TOPICS_LENGTH) {
      listed.append(", ").append(topics.get(shown++));
    }
    return "Read "
        + listed
        + (shown < topics.size() ? " and " + (topics.size() - shown) + " more" : "");
  }
}
