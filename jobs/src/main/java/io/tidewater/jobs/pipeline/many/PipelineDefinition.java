package io.tidewater.jobs.pipeline.many;

import io.tidewater.jobs.pipeline.yaml.PipelineFile;
import io.tidewater.jobs.pipeline.yaml.PipelineText;
import io.tidewater.jobs.pipeline.yaml.ViewFile;
import io.tidewater.jobs.pipeline.yaml.connections.ConnectionsReader.Destination;
import io.tidewater.jobs.pipeline.yaml.values.InvalidPipelineException;
import io.tidewater.jobs.pipeline.yaml.values.Options;
import io.tidewater.jobs.pipeline.yaml.values.Problem;
import io.tidewater.jobs.pipeline.yaml.values.Problems;
import io.tidewater.jobs.pipeline.yaml.values.Value;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A checked pipeline file: with one table, with many, or with a view. */
public sealed interface PipelineDefinition
    permits PipelineDefinition.OneTable, PipelineDefinition.View, TableSet {
  /** A file with {@code job: view}. */
  record View(ViewFile file) implements PipelineDefinition {
    @Override
    public List<Problem> advice() {
      return file.advice();
    }
  }

  /** A file with one table. */
  record OneTable(PipelineFile file) implements PipelineDefinition {
    @Override
    public List<Problem> advice() {
      return file.advice();
    }
  }

  /** Hints that do not keep the pipeline from running, in line order. */
  List<Problem> advice();

  /** As {@link PipelineFile#read}. */
  static PipelineDefinition read(Path file, Map<String, String> environment) {
    return of(PipelineText.load(file, environment, Destination.THIS_PROCESS));
  }

  /** As {@link PipelineFile#readForCluster}. */
  static PipelineDefinition readForCluster(Path file) {
    return of(PipelineText.load(file, System.getenv(), Destination.CLUSTER));
  }

  /**
   * Checks the text of a file.
   *
   * @throws InvalidPipelineException with every mistake in it
   */
  static PipelineDefinition of(PipelineText text) {
    Problems problems = new Problems(text.name(), "");
    Value root = text.parse(problems);
    Options options = new Options(root, problems);
    if (ViewFile.isView(options)) {
      return new View(new ViewFile(text));
    }
    return PipelineText.signOfManyTables(options).isPresent()
        ? new TableSetReader(text, root, options).read()
        : new OneTable(PipelineFile.of(text));
  }
}
