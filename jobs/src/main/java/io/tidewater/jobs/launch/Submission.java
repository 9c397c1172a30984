package io.tidewater.jobs.launch;

import io.tidewater.jobs.health.watch.StreamWatch;
import io.tidewater.jobs.health.watch.TableWatch;
import io.tidewater.jobs.maintain.MaintainOptions;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.PipelineSettings;
import io.tidewater.jobs.pipeline.RefusedException;
import io.tidewater.jobs.wiring.FlinkJob;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * A job whose tables and topics are ready, for a host to run.
 *
 * @param pauseAt the offsets that it is to catch up with; null if it reads on for ever
 * @param maintenance how the tables are maintained beside it; null if they are not
 * @param background adds its polled metrics and its maintenance beside the job's stream
 */
public record Submission(
    PipelineSettings pipeline,
    JobStart start,
    FlinkJob job,
    @Nullable Map<TopicPartition, Long> pauseAt,
    @Nullable MaintainOptions maintenance,
    Consumer<SingleOutputStreamOperator<?>> background) {

  /** For a pipeline with one table. */
  public Submission(
      Pipeline pipeline,
      JobStart start,
      FlinkJob job,
      @Nullable Map<TopicPartition, Long> pauseAt,
      @Nullable MaintainOptions maintenance) {
    this(
        pipeline,
        start,
        job,
        pauseAt,
        maintenance,
        stream -> {
          if (start.role() == JobRole.LIVE) {
            new StreamWatch(pipeline).addBeside(stream, "Stream metrics");
            new TableWatch(pipeline).addBeside(stream, "Table metrics");
          }
          if (maintenance != null) {
            Jobs.upkeep(pipeline, maintenance).addBeside(stream, "Upkeep");
          }
        });
  }

  /** For a job that reads no topic. */
  public static Submission of(PipelineSettings pipeline, JobRole role, FlinkJob job) {
    return new Submission(pipeline, JobStart.of(role), job, null, null, stream -> {});
  }

  /** The Flink options to run it with, on a host that has these. */
  public Configuration settings(Configuration ofHost) {
    Configuration settings = start.settings(pipeline, ofHost);
    job.insistOn(settings);
    int parallelism = settings.get(CoreOptions.DEFAULT_PARALLELISM);
    int limit = settings.get(PipelineOptions.MAX_PARALLELISM);
    if (limit > 0 && parallelism > limit) {
      throw new RefusedException(
          "The parallelism is %d, and the job's maximum is %d. Lower it; or raise pipeline.max-parallelism, and start without a savepoint."
              .formatted(parallelism, limit));
    }
    return settings;
  }

  /**
   * Adds the job with its polled metrics and its maintenance as further tasks, for a cluster, where
   * the launching program does not keep running.
   */
  public void addWithBackgroundTasks(StreamExecutionEnvironment environment) {
    background.accept(job.addTo(environment));
  }
}
