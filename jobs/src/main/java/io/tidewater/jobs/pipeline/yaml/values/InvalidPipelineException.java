package io.tidewater.jobs.pipeline.yaml.values;

import java.util.List;
import java.util.stream.Collectors;

/** A pipeline file has mistakes. The message lists them all, ready to print. */
public final class InvalidPipelineException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final transient List<Problem> problems;

  InvalidPipelineException(List<Problem> problems) {
    super(problems.stream().map(Problem::toString).collect(Collectors.joining("\n")));
    this.problems = List.copyOf(problems);
  }

  /** The mistakes, in line order. */
  public List<Problem> problems() {
    return problems;
  }
}
