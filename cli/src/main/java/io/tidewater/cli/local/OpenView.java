package io.tidewater.cli.local;

import io.tidewater.cli.terminal.CommandException;
import io.tidewater.jobs.launch.JobHost;
import io.tidewater.jobs.launch.JobLauncher;
import io.tidewater.jobs.launch.JobRole;
import io.tidewater.jobs.maintain.Maintainer;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.PipelineSettings;
import io.tidewater.jobs.pipeline.ViewPipeline;
import io.tidewater.jobs.pipeline.yaml.ViewFile;
import io.tidewater.jobs.publish.Publication;
import io.tidewater.jobs.view.ConnectedView;
import io.tidewater.jobs.view.ViewLauncher;
import io.tidewater.sinks.view.ViewProgress;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;

/** A command's view, with the home's catalog standing in if the file names none. */
public final class OpenView implements ConnectedView, LocalPipeline {
  private final ViewFile file;
  private final LocalConnections connections;
  private final ViewPipeline pipeline;

  public OpenView(ViewFile file, Invocation invocation) {
    this.file = file;
    this.connections =
        new LocalConnections(file.pipeline(), file.pipeline().table().name(), invocation);
    this.pipeline =
        connections.hasLocalCatalog()
            ? file.pipeline().withCatalog(connections.catalogProperties())
            : file.pipeline();
  }

  @Override
  public ViewFile file() {
    return file;
  }

  @Override
  public ViewPipeline pipeline() {
    return pipeline;
  }

  @Override
  public Catalog catalog() throws InterruptedException {
    return connections.catalog();
  }

  /** The view's table as it is now; the command fails if there is none. */
  public Table existingTable() throws InterruptedException {
    return table()
        .orElseThrow(
            () ->
                CommandException.failed(
                    "Table %s does not exist yet. `tidewater run` creates it."
                        .formatted(pipeline.table().name())));
  }

  @Override
  public PipelineSettings settings() {
    return pipeline;
  }

  @Override
  public LocalConnections connections() {
    return connections;
  }

  @Override
  public List<String> listedTopics() {
    return List.of();
  }

  @Override
  public Set<Pipeline.Format> formatsOf(String topic) {
    return Set.of();
  }

  @Override
  public JobLauncher launcherOn(JobHost host) {
    return new ViewLauncher(this, host);
  }

  @Override
  public Maintainer maintainer(Path scratch) throws InterruptedException {
    return Maintainer.of(pipeline).open(catalog(), scratch);
  }

  @Override
  public String destination() {
    return "view " + pipeline.table().name();
  }

  @Override
  public String summaryOf(JobRole role) throws InterruptedException {
    Table table = existingTable();
    return ViewProgress.of(table)
            .map(
                progress ->
                    progress.inputs().entrySet().stream()
                        .map(
                            input ->
                                input.getValue().snapshot() == null
                                    ? "the empty " + input.getKey()
                                    : input.getKey()
                                        + " at snapshot "
                                        + input.getValue().snapshot())
                        .collect(Collectors.joining(", ", "The view has reached ", ".")))
            .orElse("The view has no rows yet.")
        + Publication.of(table)
            .reason()
            .map(
                reason -> " Newer data is staged, because " + reason + ". See `tidewater publish`.")
            .orElse("");
  }
}
