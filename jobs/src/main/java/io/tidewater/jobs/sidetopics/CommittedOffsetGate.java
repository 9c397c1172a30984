package io.tidewater.jobs.sidetopics;

import io.tidewater.jobs.table.access.TableRef;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.side.SideOwner;
import io.tidewater.operators.source.SideTopicGate;
import io.tidewater.sinks.catalog.Catalogs.OpenCatalog;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TableProgress;
import io.tidewater.sinks.progress.TopicPosition;
import io.tidewater.streams.progress.ProgressKeys;
import java.util.List;

/**
 * Admits a record once the live job has committed its offset. Until then it may be from an attempt
 * that fails, and the next attempt may write the row itself.
 */
public record CommittedOffsetGate(TableRef table, List<String> sourceTopics, SideOwner owner)
    implements SideTopicGate {

  @Override
  public Check open() {
    OpenCatalog catalog = table.openCatalog();
    return new Check() {
      private Progress live = Progress.NONE;

      @Override
      public boolean admits(KafkaRecord source) {
        if (!isPassed(source, live, sourceTopics)) {
          live = TableProgress.of(table.loadFrom(catalog), ProgressKeys.LIVE);
        }
        return isPassed(source, live, sourceTopics);
      }

      @Override
      public void close() {
        catalog.close();
      }
    };
  }

  public static boolean isPassed(KafkaRecord source, Progress live, List<String> sourceTopics) {
    TopicPosition topic = live.topics().get(source.topic());
    if (!sourceTopics.contains(source.topic())) {
      return true;
    }
    return topic != null
        && (topic.epoch() == source.epoch()
            ? topic.offsets().getOrDefault(source.partition(), 0L) > source.offset()
            : topic.epoch() > source.epoch());
  }
}
