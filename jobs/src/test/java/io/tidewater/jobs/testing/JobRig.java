package io.tidewater.jobs.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.tidewater.jobs.kinds.KindJobs;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.RunOptions;
import io.tidewater.jobs.pipeline.yaml.PipelineFile;
import io.tidewater.jobs.pipeline.yaml.PipelineTexts;
import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.jobs.repair.RepairJob;
import io.tidewater.jobs.replay.ReplayJob;
import io.tidewater.jobs.sidetopics.SideTopicKind;
import io.tidewater.jobs.table.Redefinition;
import io.tidewater.jobs.wiring.FlinkJob;
import io.tidewater.jobs.wiring.FlinkSettings;
import io.tidewater.jobs.wiring.PreparedTables;
import io.tidewater.operators.decode.KafkaRecord;
import io.tidewater.operators.side.SideRecord;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.catalog.LocalFileIO;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.testutils.MiniClusterResourceConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.test.junit5.MiniClusterExtension;
import org.apache.iceberg.data.IcebergGenerics;
import org.jspecify.annotations.Nullable;

/**
 * One pipeline with its topics and tables, whose jobs run until their input ends. No run has Flink
 * state, so each resumes from the tables.
 *
 * <pre>{@code @RegisterExtension static final MiniClusterExtension FLINK = JobRig.cluster();}</pre>
 */
public final class JobRig {
  /** The uid of the one operator that a job on Kafka would not have. */
  public static final String TRIGGER_UID = "trigger";

  private final Path directory;
  private final MemoryLog input = MemoryLog.named("orders");
  private final Map<SideTopicKind, MemoryLog> sides =
      Map.of(
          SideTopicKind.DEAD_LETTERS,
          MemoryLog.named("orders.dead"),
          SideTopicKind.REPAIR,
          MemoryLog.named("orders.repair"));
  private Pipeline pipeline;

  /** For a pipeline file, as {@link PipelineTexts} writes them. */
  public JobRig(Path directory, String file) {
    this.directory = directory;
    edit(file);
  }

  /** A cluster on loopback, for all tests of a class. */
  public static MiniClusterExtension cluster() {
    return cluster(1);
  }

  /** The same, with room for this parallelism. */
  public static MiniClusterExtension cluster(int slots) {
    Configuration settings =
        Configuration.fromMap(
            Map.of(
                // Small buffers, so that there are enough for many jobs.
                "taskmanager.memory.segment-size",
                "4kb",
                "rest.bind-address",
                "127.0.0.1",
                "jobmanager.bind-host",
                "127.0.0.1",
                "taskmanager.bind-host",
                "127.0.0.1"));
    return new MiniClusterExtension(
        new MiniClusterResourceConfiguration.Builder()
            .setConfiguration(settings)
            .setNumberSlotsPerTaskManager(slots)
            .build());
  }

  /** Replaces the pipeline file, and keeps the topics and tables. */
  public void edit(String file) {
    pipeline =
        PipelineFile.read(
                PipelineTexts.write(directory, file), Map.of("TIDEWATER_SECRET", "a".repeat(32)))
            .pipeline()
            .withCatalog(
                Map.of(
                    "type",
                    "jdbc",
                    "uri",
                    "jdbc:sqlite:" + directory.resolve("catalog.db"),
                    "warehouse",
                    directory.resolve("warehouse").toString(),
                    "io-impl",
                    LocalFileIO.class.getName()));
  }

  public Pipeline pipeline() {
    return pipeline;
  }

  /** Appends an event of 2 March 2026. The fields are JSON, with apostrophes for quotes. */
  public JobRig send(String time, String fields) {
    String json = "{'at': '2026-03-02T%s:00Z', %s}".formatted(time, fields).replace('\'', '"');
    KafkaRecord record =
        new KafkaRecord(
            input.name(),
            0,
            input.records().size(),
            0,
            System.currentTimeMillis(),
            null,
            json.getBytes(UTF_8));
    input.records().add(new SideRecord(record, ""));
    return this;
  }

  public FlinkJob live() {
    MemoryTopics topics = topics();
    return KindJobs.live(topics.tables(), topics, RunOptions.OpenWindows.KEEP);
  }

  public FlinkJob repair() {
    MemoryTopics topics = topics();
    return RepairJob.of(topics.tables(), topics, RunOptions.OnHarm.REFUSE);
  }

  public FlinkJob replay() {
    MemoryTopics topics = topics();
    return ReplayJob.of(topics.tables(), topics, RunOptions.OnHarm.REFUSE);
  }

  /** An environment with the job in it. */
  public StreamExecutionEnvironment wire(FlinkJob job) {
    Configuration settings =
        FlinkSettings.of(
            pipeline,
            Configuration.fromMap(
                Map.of("restart-strategy.type", "none", "parallelism.default", "1")));
    job.insistOn(settings);
    var environment = StreamExecutionEnvironment.getExecutionEnvironment(settings);
    job.addTo(environment);
    return environment;
  }

  /** Runs the job to its end. */
  public void run(FlinkJob job) throws Exception {
    wire(job).execute();
  }

  /** The source offsets of the records in a side topic. */
  public List<Long> offsetsIn(SideTopicKind side) {
    return sides.get(side).records().stream().map(record -> record.source().offset()).toList();
  }

  /** Works with the tables as they are now. */
  public <T> T withProgress(Function<PipelineProgress, T> work) {
    try (var open = Catalogs.open(pipeline.catalog())) {
      return work.apply(PipelineProgress.read(pipeline, open.catalog()));
    }
  }

  /** One of the live job's counts. */
  public long count(String name) {
    return withProgress(progress -> progress.live().counts().getOrDefault(name, 0L));
  }

  /**
   * These columns of the output, as Iceberg's own reader sees them, with times as hours and
   * minutes.
   */
  public List<String> rows(String... columns) {
    return withProgress(
        progress -> {
          try (var rows = IcebergGenerics.read(progress.table()).build()) {
            return StreamSupport.stream(rows.spliterator(), false)
                .map(
                    row ->
                        Stream.of(columns)
                            .map(row::getField)
                            .map(JobRig::text)
                            .collect(joining(" ")))
                .sorted()
                .toList();
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
  }

  private MemoryTopics topics() {
    return new MemoryTopics(
        PreparedTables.prepare(pipeline, Redefinition.REFUSED, directory), input, sides);
  }

  private static String text(@Nullable Object value) {
    return value instanceof OffsetDateTime time
        ? time.toLocalTime().toString()
        : String.valueOf(value);
  }
}
