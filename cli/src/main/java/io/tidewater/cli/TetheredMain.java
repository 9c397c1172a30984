package io.tidewater.cli;

import io.tidewater.cli.terminal.ExitCode;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;

/** The command as a child process, which ends with its parent even if that is killed. */
public final class TetheredMain {
  private TetheredMain() {}

  /** Runs a command for as long as standard input stays open. */
  public static void main(String[] args) {
    Thread tether = new Thread(TetheredMain::haltAtEndOfInput, "tether");
    tether.setDaemon(true);
    tether.start();
    Main.main(args);
  }

  private static void haltAtEndOfInput() {
    try {
      System.in.transferTo(OutputStream.nullOutputStream());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      Runtime.getRuntime().halt(ExitCode.FAILED.number());
    }
  }
}
