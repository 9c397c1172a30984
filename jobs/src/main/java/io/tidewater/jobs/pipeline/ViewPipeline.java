package io.tidewater.jobs.pipeline;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A pipeline that keeps a table equal to a query of other tables. It has no brokers and no topics.
 *
 * @param key empty if the file leaves it to the planner
 * @param publish null if every commit goes to {@code main}
 */
public record ViewPipeline(
    String name,
    String query,
    List<String> key,
    Pipeline.Table table,
    Pipeline.@Nullable Publish publish,
    Connections connections,
    Duration checkpointInterval,
    Map<String, String> flink,
    Pipeline.Maintenance maintenance)
    implements PipelineSettings {
  @Override
  public boolean readsKafka() {
    return false;
  }

  @Override
  public String brokers() {
    return "";
  }

  @Override
  public String deadLetterTopic() {
    throw new UnsupportedOperationException("A view has no dead-letter topic");
  }

  @Override
  public String repairTopic() {
    throw new UnsupportedOperationException("A view has no repair topic");
  }

  @Override
  public boolean hasDerivedTable() {
    return true;
  }

  /** The same pipeline, with this catalog. Its job then holds its secrets. */
  public ViewPipeline withCatalog(Map<String, String> properties) {
    return new ViewPipeline(
        name,
        query,
        key,
        table,
        publish,
        connections.withCatalog(properties),
        checkpointInterval,
        flink,
        maintenance);
  }

  // The Flink options may hold secrets.
  @Override
  public String toString() {
    return "ViewPipeline[" + name + "]";
  }
}
