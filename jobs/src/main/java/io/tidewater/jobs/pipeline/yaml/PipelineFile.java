package io.tidewater.jobs.pipeline.yaml;

import io.tidewater.jobs.pipeline.Connections;
import io.tidewater.jobs.pipeline.InferredShape;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.SharedSettings;
import io.tidewater.jobs.pipeline.yaml.connections.ConnectionsReader.Destination;
import io.tidewater.jobs.pipeline.yaml.protobuf.ProtoFiles;
import io.tidewater.jobs.pipeline.yaml.protobuf.ProtoFolder;
import io.tidewater.jobs.pipeline.yaml.values.InvalidPipelineException;
import io.tidewater.jobs.pipeline.yaml.values.Option;
import io.tidewater.jobs.pipeline.yaml.values.Options;
import io.tidewater.jobs.pipeline.yaml.values.Problem;
import io.tidewater.jobs.pipeline.yaml.values.Problems;
import io.tidewater.jobs.pipeline.yaml.values.SavedValue.SavedMap;
import io.tidewater.jobs.pipeline.yaml.values.Value;
import io.tidewater.operators.decode.Column;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A pipeline file that was read and found free of mistakes. */
public final class PipelineFile {
  private static final String INFERRED =
      " (the columns come from the input's schema; declare columns to choose others)";

  /**
   * Reads the options afresh, with the columns of the input's schema and the key, once they are
   * known.
   */
  private interface Rereader {
    Pipeline read(Problems problems, @Nullable InferredShape inferred);
  }

  private final String name;
  private final Rereader reader;
  private final Pipeline pipeline;
  private final List<Problem> advice;

  private PipelineFile(String name, Rereader reader, @Nullable InferredShape inferred) {
    this.name = name;
    this.reader = reader;
    Problems problems =
        new Problems(name, inferred == null || inferred.isOnlyKey() ? "" : INFERRED);
    this.pipeline = reader.read(problems, inferred);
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
    return of(PipelineText.load(file, environment, Destination.THIS_PROCESS));
  }

  /**
   * Reads and checks a file, with this process's environment, for jobs that run in other processes.
   * Its {@link Connections} hold the names of the secrets' variables and files in place of the
   * secrets.
   *
   * @throws InvalidPipelineException with every mistake in the file
   */
  public static PipelineFile readForCluster(Path file) {
    return of(PipelineText.load(file, System.getenv(), Destination.CLUSTER));
  }

  /** Checks the text of a file with one table. */
  public static PipelineFile of(PipelineText text) {
    ProtoFiles files = new ProtoFolder(text.name());
    Rereader reader =
        (problems, inferred) -> {
          Options options = new Options(text.parse(problems), problems);
          requireOneTable(options, problems);
          return PipelineReader.read(
              options, text.environment(), text.destination(), files, inferred);
        };
    return new PipelineFile(text.name(), reader, null);
  }

  /**
   * One table of a file with many, as a file of its own.
   *
   * @param table its options, with its own topics and names
   * @param finish adds what no option says
   */
  public static PipelineFile ofTable(
      String name, SavedMap table, SharedSettings shared, UnaryOperator<Pipeline> finish) {
    Rereader reader =
        (problems, inferred) ->
            finish.apply(ManyTablesReader.checkedTable(table, problems, shared, inferred));
    return new PipelineFile(name, reader, null);
  }

  private static void requireOneTable(Options options, Problems problems) {
    if (ViewFile.isView(options)) {
      options
          .implied(Option.JOB, "")
          .reject(
              "is view, but the file was read as one with a source",
              "read it with PipelineDefinition, which takes both");
      problems.throwIfAny();
    }
    Value sign = PipelineText.signOfManyTables(options).orElse(null);
    if (sign != null) {
      sign.reject(
          "makes this a file with many tables, but it was read as a file with one",
          "read it with PipelineDefinition, which takes both");
      problems.throwIfAny();
    }
    options
        .stated(Option.MAX_TABLES)
        .ifPresent(limit -> limit.reject("is only for a file with many tables", "remove it"));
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
    return new PipelineFile(name, reader, inferred);
  }
}
