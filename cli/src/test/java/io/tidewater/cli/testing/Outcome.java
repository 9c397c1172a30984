package io.tidewater.cli.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;

/** How a command ended, and what it printed. */
public record Outcome(int exitCode, String out, String err) {

  /** Asserts the exit code, and that no stack trace was printed. */
  public Outcome exits(int expected) {
    assertThat(exitCode).as("exit code of %s", this).isEqualTo(expected);
    assertThat(err).doesNotContain("\tat ");
    return this;
  }

  public List<String> lines() {
    return out.lines().toList();
  }
}
