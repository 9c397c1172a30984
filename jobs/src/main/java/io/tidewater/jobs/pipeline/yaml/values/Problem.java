package io.tidewater.jobs.pipeline.yaml.values;

import java.io.Serializable;

/**
 * A mistake in a pipeline file, or a hint about it. It holds no secret and no substituted text.
 *
 * @param line counted from 1; 0 if the file could not be read at all
 * @param suggestion what to do about it
 */
public record Problem(String file, int line, String cause, String suggestion)
    implements Serializable {

  /** Two lines, ready to print: {@code file:line: cause}, then the suggestion, indented. */
  @Override
  public String toString() {
    return file + (line > 0 ? ":" + line : "") + ": " + cause + "\n  " + suggestion;
  }
}
