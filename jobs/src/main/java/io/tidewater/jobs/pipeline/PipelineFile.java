package io.tidewater.jobs.pipeline;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * A pipeline file that was read and found free of mistakes.
 *
 * @param advice hints that do not keep the pipeline from running, in line order
 */
public record PipelineFile(Pipeline pipeline, List<Problem> advice) {

  /**
   * Reads and checks a file. Neither broker nor catalog is contacted.
   *
   * @param environment the values of the variables that the file may use
   * @throws InvalidPipelineException with every mistake in the file
   */
  public static PipelineFile read(Path file, Map<String, String> environment) {
    Problems problems = new Problems(file.toString());
    String text = FileText.read(file, problems);
    Value root = new ValueTree(environment, problems).of(YamlSyntax.compose(text, problems));
    Pipeline pipeline = PipelineReader.read(new Options(root, problems));
    problems.throwIfAny();
    return new PipelineFile(pipeline, problems.advice());
  }
}
