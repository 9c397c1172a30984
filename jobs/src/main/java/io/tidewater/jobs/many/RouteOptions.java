package io.tidewater.jobs.many;

import io.tidewater.jobs.pipeline.RunOptions;
import io.tidewater.jobs.pipeline.RunOptions.OnHarm;
import io.tidewater.jobs.pipeline.RunOptions.OnMissing;
import io.tidewater.jobs.pipeline.RunOptions.OpenWindows;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The {@link RunOptions} of all routes, in a form that can go to the JobManager. */
public record RouteOptions(
    OnMissing onMissing,
    @Nullable Map<TopicPartition, Long> pauseAt,
    OpenWindows openWindows,
    @Nullable String indexDirectory,
    OnHarm onHarm)
    implements Serializable {
  /** For a route that reads these topics. */
  RunOptions forTopics(List<String> topics) {
    Map<TopicPartition, Long> own = pauseAt == null ? null : new HashMap<>(pauseAt);
    if (own != null) {
      own.keySet().removeIf(partition -> !topics.contains(partition.topic()));
    }
    return new RunOptions(
        onMissing,
        own,
        RunOptions.AtPause.FINISH,
        openWindows,
        indexDirectory == null ? null : Path.of(indexDirectory),
        onHarm);
  }

  /** A run that catches up leaves out the topics that are newer than it is. */
  Set<String> inScope(Set<String> topics) {
    return pauseAt == null
        ? topics
        : pauseAt.keySet().stream().map(TopicPartition::topic).collect(Collectors.toSet());
  }
}
