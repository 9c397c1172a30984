package io.tidewater.jobs.progress;

import io.tidewater.jobs.table.access.TableRef;
import io.tidewater.operators.source.ResumePoint;
import io.tidewater.operators.source.TopicOffsets;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.streams.internal.flow.ResumePoints;
import io.tidewater.streams.progress.ProgressKeys;
import io.tidewater.watermarks.WatermarkPolicy;
import java.util.HashMap;
import java.util.Map;

/** Where rollups, repair and replay resume. The other live jobs use {@link ResumePoints#of}. */
public final class JobResumePoints {
  private JobResumePoints() {}

  /** For the tasks that keep a rollup's windows. */
  public static ResumePoint.Lookup windows(TableRef results) {
    return () -> {
      Progress progress = results.progressOf(ProgressKeys.LIVE);
      return ResumePoints.at(progress, progress);
    };
  }

  public static ResumePoint.Lookup repair(TableRef table) {
    return () -> ResumePoints.offsetsOf(table.inCatalog().fencedProgressOf(ProgressKeys.REPAIR));
  }

  /** The events table is never behind the rollup's, whose open windows are rebuilt from it. */
  public static ResumePoint.Lookup rollup(TableRef results, TableRef events) {
    return () -> {
      Progress ofResults = results.inCatalog().fencedProgressOf(ProgressKeys.LIVE);
      return ResumePoints.at(events.inCatalog().fencedProgressOf(ProgressKeys.LIVE), ofResults);
    };
  }

  /** A record that is still dead may decode once the pipeline file has changed: so begin again. */
  public static ResumePoint.Lookup replay(TableRef table, String decoding) {
    return () -> {
      Progress progress = table.inCatalog().fencedProgressOf(ProgressKeys.REPLAY);
      ResumePoint point = ResumePoints.offsetsOf(progress);
      if (decoding.equals(progress.notes().get(ProgressKeys.DECODING))) {
        return point;
      }
      Map<String, TopicOffsets> again = new HashMap<>();
      point
          .topics()
          .forEach(
              (name, topic) -> {
                Map<Integer, Long> zeros = new HashMap<>();
                topic.offsets().keySet().forEach(partition -> zeros.put(partition, 0L));
                again.put(name, new TopicOffsets(topic.id(), topic.epoch() + 1, zeros));
              });
      return new ResumePoint(again, WatermarkPolicy.NONE);
    };
  }
}
