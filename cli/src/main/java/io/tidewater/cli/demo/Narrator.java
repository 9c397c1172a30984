package io.tidewater.cli.demo;

import io.tidewater.cli.terminal.CommandException;
import io.tidewater.cli.terminal.Terminal;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Prints numbered steps, with indented lines under each. */
final class Narrator {
  private final Terminal terminal;
  private int step;

  Narrator(Terminal terminal) {
    this.terminal = terminal;
  }

  void begin(String title) {
    terminal.result((step == 0 ? "" : "\n") + ++step + ". " + title);
  }

  @SuppressWarnings("AnnotateFormatMethod") // The annotation would be one more dependency.
  void say(String format, @Nullable Object... figures) {
    terminal.result("   " + String.format(Locale.ROOT, format, figures));
  }

  /** Ends the demo with exit code 1 unless the claim holds. */
  void check(boolean holds, String claim) {
    if (!holds) {
      throw CommandException.failed("Step %s failed: expected %s.".formatted(step, claim));
    }
  }
}
