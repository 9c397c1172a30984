package io.tidewater.jobs.view;

import io.tidewater.jobs.health.watch.ViewTableWatch;
import io.tidewater.jobs.health.watch.ViewWatch;
import io.tidewater.jobs.launch.JobHost;
import io.tidewater.jobs.launch.JobLauncher;
import io.tidewater.jobs.launch.JobRole;
import io.tidewater.jobs.launch.JobStart;
import io.tidewater.jobs.launch.LaunchResult;
import io.tidewater.jobs.launch.LiveOptions;
import io.tidewater.jobs.launch.ReadOptions;
import io.tidewater.jobs.launch.Submission;
import io.tidewater.jobs.maintain.MaintainJob;
import io.tidewater.jobs.maintain.MaintainOptions;
import io.tidewater.jobs.maintain.MaintenanceRounds;
import io.tidewater.jobs.pipeline.InputException;
import io.tidewater.jobs.pipeline.RunOptions.AtPause;
import io.tidewater.jobs.pipeline.RunOptions.OnHarm;
import io.tidewater.jobs.pipeline.RunOptions.OnMissing;
import io.tidewater.jobs.pipeline.RunOptions.OpenWindows;
import io.tidewater.jobs.pipeline.ViewPipeline;
import io.tidewater.jobs.pipeline.yaml.values.InvalidPipelineException;
import io.tidewater.jobs.publish.PublishChecks;
import io.tidewater.jobs.savepoint.SavedState;
import io.tidewater.jobs.table.MaintenanceSettings;
import io.tidewater.jobs.table.ViewTableSetup;
import io.tidewater.jobs.view.query.QueryException;
import io.tidewater.jobs.view.query.ViewQuery;
import io.tidewater.jobs.wiring.FlinkJob;
import io.tidewater.sinks.TableSink;
import io.tidewater.sinks.TableSinkBuilder;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.upkeep.UpkeepPolicy.Effort;
import io.tidewater.sinks.view.ViewWriter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** Takes a view from its file and options to a running job, on any {@link JobHost}. */
public record ViewLauncher(ConnectedView open, JobHost host) implements JobLauncher {
  @Override
  public LaunchResult live(LiveOptions options, JobHost.Step onceChecked) throws Exception {
    ReadOptions reading = options.reading();
    if (options.openWindows() == OpenWindows.DRAIN || reading.onMissing() == OnMissing.SKIP) {
      throw new InputException(
          "--drain and --skip-missing are not for a view, which reads tables and not Kafka.");
    }
    ViewPipeline pipeline = open.pipeline();
    JobHost.Placement place = host.place(JobRole.LIVE);
    Configuration settings =
        new JobStart(JobRole.LIVE, null, reading.parallelism())
            .settings(pipeline, place.flinkOptions());
    // Flink's own options can name a savepoint too.
    Optional<String> ofFlink = settings.getOptional(StateRecoveryOptions.SAVEPOINT_PATH);
    if (options.isFromTable() && ofFlink.isPresent()) {
      throw new InputException("Give a savepoint or --from-table, not both.");
    }
    ViewQuery query = awaitPlan(settings, reading).orElse(null);
    if (query == null) {
      return LaunchResult.STOPPED;
    }
    host.ask(() -> fittingSetup(query));
    String state = host.stateToRestore(options).or(() -> ofFlink).orElse(null);
    LaunchMark launch = LaunchMark.of(host.recoverableJob(), state);
    ViewStart start = host.ask(() -> ViewStart.of(fittingSetup(query), state, launch));
    String stateId =
        host.ask(
            () -> {
              onceChecked.take();
              Table table = fittingSetup(query).apply();
              if (start.rebuild() != null && (state != null || launch.isOn(table))) {
                // A cluster may restore the state whatever this says, so no operator may claim it.
                ViewTableSetup.disownState(table);
              }
              launch.putOn(table);
              return ViewTableSetup.stateIdOf(table);
            });
    if (start.rebuild() != null) {
      noteRebuild(start.rebuild());
    }
    ViewJob job =
        new ViewJob(
            query,
            pipeline.table().name(),
            stateId + SavedState.formUnder(settings),
            pipeline.connections()::catalog,
            host.ask(() -> sink(query, place.scratch())),
            reading.stopsWhenCaughtUp() && place.atPause() == AtPause.FINISH,
            place.scratch());
    MaintainOptions maintenance =
        options.maintains() ? new MaintainOptions(Effort.STEADY, place.scratch()) : null;
    return host.run(
        new Submission(
            pipeline,
            new JobStart(
                JobRole.LIVE, start.rebuild() == null ? state : null, reading.parallelism()),
            new Restoring(job, start.savedUids(), this),
            reading.stopsWhenCaughtUp() ? Map.of() : null,
            maintenance,
            stream -> {
              new ViewWatch(pipeline).addBeside(stream, "View metrics");
              new ViewTableWatch(pipeline).addBeside(stream, "Table metrics");
              if (maintenance != null) {
                MaintenanceRounds.of(pipeline, maintenance).addBeside(stream, "Upkeep");
              }
            }));
  }

  @Override
  public LaunchResult repair(ReadOptions reading, OnHarm onHarm) {
    throw ViewRefusals.of("repair");
  }

  @Override
  public LaunchResult replay(ReadOptions reading, OnHarm onHarm) {
    throw ViewRefusals.of("replay");
  }

  /** Applies the file's settings to the table if it exists, and prepares the maintain job. */
  public static Submission prepareMaintenance(ConnectedView open, MaintainOptions options)
      throws InterruptedException {
    MaintenanceSettings.plan(open.pipeline(), open.catalog()).apply();
    return Submission.of(
        open.pipeline(),
        JobRole.MAINTAIN,
        new MaintainJob(MaintenanceRounds.of(open.pipeline(), options)));
  }

  /** An input may be deployed together with its view. Empty if the user has asked to stop. */
  private Optional<ViewQuery> awaitPlan(Configuration settings, ReadOptions reading)
      throws IOException, InterruptedException {
    while (true) {
      try {
        return Optional.of(host.ask(() -> open.plan(settings)));
      } catch (InvalidPipelineException mistake) {
        String missing =
            mistake.getCause() instanceof QueryException fault
                ? fault.missingTable().orElse(null)
                : null;
        if (missing == null
            || reading.stopsWhenCaughtUp()
            || !host.waitsFor(JobHost.Prerequisite.TABLE)) {
          throw mistake;
        }
        host.note("Waiting for table " + missing + ", which the query reads.");
        while (host.ask(() -> Catalogs.find(open.catalog(), missing).isEmpty())) {
          if (!host.pause()) {
            return Optional.empty();
          }
        }
      }
    }
  }

  private ViewTableSetup fittingSetup(ViewQuery query) throws InterruptedException {
    var setup =
        new ViewTableSetup(open.pipeline(), query.columns(), query.key().columns(), open.catalog());
    setup.requireFit();
    return setup;
  }

  private TableSink sink(ViewQuery query, @Nullable Path scratch) {
    ViewPipeline pipeline = open.pipeline();
    TableSinkBuilder sink =
        ViewWriter.sink(pipeline.connections()::catalog, pipeline.table().name(), query.columns())
            .secret(pipeline.connections()::secret);
    if (scratch != null) {
      sink.indexDirectory(scratch);
    }
    if (pipeline.publish() != null) {
      sink.gate(new PublishChecks(pipeline.publish(), List.of()));
    }
    return sink.build();
  }

  private void noteRebuild(String why) {
    host.note(
        "Computing view %s afresh, because %s. Readers see the new rows once all are there."
            .formatted(open.pipeline().table().name(), why));
  }

  /** Only once the job is wired is it known whether the saved state is that of its plan. */
  private record Restoring(ViewJob job, Set<String> savedUids, ViewLauncher launcher)
      implements FlinkJob {
    @Override
    public SingleOutputStreamOperator<?> addTo(StreamExecutionEnvironment environment) {
      SingleOutputStreamOperator<?> changes = job.addTo(environment);
      if (!savedUids.isEmpty() && !savedUids.contains(changes.getTransformation().getUid())) {
        launcher.noteRebuild(
            "the saved state was made for another plan, state backend or maximum parallelism");
      }
      return changes;
    }

    @Override
    public void insistOn(Configuration settings) {
      job.insistOn(settings);
    }
  }
}
