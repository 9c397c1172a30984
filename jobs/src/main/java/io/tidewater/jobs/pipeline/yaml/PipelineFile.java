package io.tidewater.jobs.pipeline.yaml;

import io.tidewater.jobs.pipeline.Connections;
import io.tidewater.jobs.pipeline.InferredShape;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.yaml.connections.ConnectionsReader.Destination;
import io.tidewater.jobs.pipeline.yaml.values.FileText;
import io.tidewater.jobs.pipeline.yaml.values.InvalidPipelineException;
import io.tidewater.jobs.pipeline.yaml.values.Options;
import io.tidewater.jobs.pipeline.yaml.values.Problem;
import io.tidewater.jobs.pipeline.yaml.values.Problems;
import io.tidewater.jobs.pipeline.yaml.values.Value;
import io.tidewater.jobs.pipeline.yaml.values.ValueTree;
import io.tidewater.jobs.pipeline.yaml.values.YamlSyntax;
import io.tidewater.operators.decode.Column;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A pipeline file that was read and found free of mistakes. */
public final class PipelineFile {
  private static final String INFERRED =
      " (the columns come from the input's schema; declare columns to choose others)";

  private final String name;
  private final String text;
  private final Map<String, String> environment;
  private final Destination destination;
  private final Pipeline pipeline;
  private final List<Problem> advice;

  private PipelineFile(
      String name,
      String text,
      Map<String, String> environment,
      Destination destination,
      @Nullable InferredShape inferred) {
    this.destination = destination;
    this.name = name;
    this.text = text;
    this.environment = environment;
    Problems problems =
        new Problems(name, inferred == null || inferred.isOnlyKey() ? "" : INFERRED);
    Value root = new ValueTree(environment, problems).of(YamlSyntax.compose(text, problems));
    this.pipeline =
        PipelineReader.read(new Options(root, problems), environment, destination, inferred);
    problems.throwIfAny();
    this.advice = problems.advice();
  }

  /**
   * Reads and checks a file. Neither broker nor catalog is contacted.
   *
   * @param environment the values of the variables that the file may use, and of {@code
   *     TIDEWATER_SECRET}
   * @throws InvalidPipelineException with every mistake in the file
   */
  public static PipelineFile read(Path file, Map<String, String> environment) {
    return read(file, environment, Destination.THIS_PROCESS);
  }

  /**
   * Reads and checks a file, with this process's environment, for jobs that run in other processes.
   * Its {@link Connections} hold the names of the secrets' variables and files in place of the
   * secrets.
   *
   * @throws InvalidPipelineException with every mistake in the file
   */
  public static PipelineFile readForCluster(Path file) {
    return read(file, System.getenv(), Destination.CLUSTER);
  }

  private static PipelineFile read(
      Path file, Map<String, String> environment, Destination destination) {
    String text = FileText.read(file, new Problems(file.toString(), ""));
    return new PipelineFile(file.toString(), text, Map.copyOf(environment), destination, null);
  }

  /** What the file describes. */
  public Pipeline pipeline() {
    return pipeline;
  }

  /** Hints that do not keep the pipeline from running, in line order. */
  public List<Problem> advice() {
    return advice;
  }

  /**
   * The file as it was read, with the columns of the input's schema in place of declared ones.
   * Dropped fields are left out, tokenised ones become strings, and if the file asks for format
   * version 2, nanosecond types become microsecond types.
   *
   * @throws InvalidPipelineException with every option that does not fit these columns
   * @throws IllegalStateException if the file declares columns
   */
  public PipelineFile withColumns(List<Column> columns) {
    if (pipeline.target().evolution().columns() == Pipeline.ColumnOrigin.FILE) {
      throw new IllegalStateException(name + " declares its columns");
    }
    return with(new InferredShape(columns, List.of()));
  }

  /**
   * As {@link #withColumns}, for the key too.
   *
   * @throws InvalidPipelineException with every option that does not fit
   */
  public PipelineFile with(InferredShape inferred) {
    return new PipelineFile(name, text, environment, destination, inferred);
  }
}
