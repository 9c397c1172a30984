package io.tidewater.benchmarks.jobs;

import io.tidewater.jobs.launch.SourceTopics;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.RollupKind;
import io.tidewater.jobs.pipeline.yaml.PipelineFile;
import io.tidewater.jobs.table.TableSetup;
import io.tidewater.jobs.wiring.FlinkSettings;
import io.tidewater.operators.json.JsonFormat;
import io.tidewater.operators.late.LateSplit;
import io.tidewater.operators.rollup.LiveRollup;
import io.tidewater.operators.rollup.Rollup;
import io.tidewater.operators.source.ResumePoint;
import io.tidewater.operators.source.TopicSource;
import io.tidewater.sinks.TableSink;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.watermarks.FutureGuard;
import io.tidewater.watermarks.WatermarkPolicy;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * A pipeline's rollup, put together from the libraries without its events table, to show what that
 * costs. Such a job can repair no late event.
 */
public final class BareRollup {
  private BareRollup() {}

  public static void main(String[] arguments) throws Exception {
    Pipeline pipeline = PipelineFile.read(Path.of(arguments[0]), System.getenv()).pipeline();
    Rollup rollup = ((RollupKind) pipeline.target().kind()).spec();
    try (var open = Catalogs.open(pipeline.catalog())) {
      TableSetup.plan(pipeline, open.catalog()).apply();
    }
    Pipeline.EventTime time = pipeline.eventTime();
    List<String> topics = pipeline.source().topics();
    var flink =
        StreamExecutionEnvironment.createLocalEnvironment(
            FlinkSettings.of(pipeline, Settings.flink(Path.of("").toAbsolutePath())));

    var readings =
        TopicSource.builder(
                pipeline.kafka(),
                topics,
                new JsonFormat(pipeline.target().rows(), new FutureGuard(time.maxFuture())))
            .watermarks(
                new WatermarkPolicy(
                    time.outOfOrderness(), time.idleAfter(), false, time.maxDrift()))
            .pauseAt(new SourceTopics(pipeline.kafka(), topics).committedEnds())
            .drain(LiveRollup.drain(rollup))
            .endAtPause()
            .build()
            .addTo(flink, "source");
    var judged =
        readings
            .process(new LateSplit(LiveRollup.lateRule(rollup)), readings.getType())
            .uid("late-split");
    TableSink.builder(pipeline.catalog(), Settings.TABLE)
        .columns(TableSetup.outputSchema(pipeline))
        .key(rollup.key().toArray(String[]::new))
        .orderBy(Rollup.ORDER_BY.toArray(String[]::new))
        .withoutDeletes()
        .build()
        .writeRows(LiveRollup.of(rollup, judged, () -> ResumePoint.NONE, "rollup").results());
    flink.execute();
    System.exit(0);
  }
}
