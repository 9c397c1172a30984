package io.tidewater.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.cli.terminal.CommandException;
import io.tidewater.cli.terminal.ExitCode;
import io.tidewater.cli.terminal.OutputClosedException;
import io.tidewater.cli.terminal.Terminal;
import io.tidewater.jobs.Erase;
import io.tidewater.jobs.Receipt;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

// Any argument may be a value in the wrong place, so no message quotes one.
@Command(
    name = "erase",
    description = "Erase subjects from the table for good, and print a receipt.")
final class EraseCommand implements Subcommand {
  static final String BAD_USAGE =
      "Expected: erase PIPELINE --column COLUMN, and --value VALUE for each subject or --values-file FILE. Quote a value that has spaces.";

  private static final Duration UPKEEP_PATIENCE = Duration.ofSeconds(30);
  private static final Duration POLL = Duration.ofMillis(100);
  private static final int MAX_FILE_MEGABYTES = 64;

  @Parameters(paramLabel = "PIPELINE", description = "The pipeline file.")
  private Path file;

  @Option(
      names = "--column",
      required = true,
      paramLabel = "COLUMN",
      description = "The column that identifies a subject; a.b for a field of a struct.")
  private String column;

  @Option(names = "--value", paramLabel = "VALUE", description = "A subject. May be repeated.")
  private List<String> values = new ArrayList<>();

  @Option(
      names = "--values-file",
      paramLabel = "FILE",
      description = "A file, or - for standard input, with one subject on each line.")
  private @Nullable Path valuesFile;

  /** Whether a command line that could not be parsed may hold a subject. */
  static boolean mayHoldValue(List<String> args) {
    return args.stream().anyMatch(arg -> arg.equals("erase") || arg.startsWith("--value"));
  }

  @Override
  public ExitCode run(Invocation invocation) throws IOException, InterruptedException {
    if (!Files.exists(file)) {
      throw CommandException.badUsage("The pipeline file does not exist. " + BAD_USAGE);
    }
    List<String> subjects = subjects(invocation);
    OpenPipeline open = invocation.open(file);
    open.requireTableToFit();
    String name = open.pipeline().name();
    open.lock(name + " erase");
    Path scratch =
        Files.createDirectories(invocation.home().directory("work").resolve(name + " erase"));
    Erase erase = new Erase(open.pipeline(), open.catalog(), column, subjects, scratch);
    holdOffUpkeep(open, invocation.terminal());
    boolean isLocal = open.pipeline().catalog().equals(invocation.home().catalog());
    Receipt receipt =
        erase.run(
            new LocalJobs(open.pipeline(), isLocal, invocation.home(), invocation.terminal()));
    receipt.action().ifPresent(invocation.terminal()::note);
    boolean passed = receipt.traces().isEmpty();
    if (!passed) {
      invocation
          .terminal()
          .note("The proof failed. The receipt's traces say where; settle them, and erase again.");
    }
    try {
      invocation.terminal().result(receipt.toJson());
    } catch (OutputClosedException readerLeft) {
      // The exit code must still tell of the proof.
    }
    return passed ? ExitCode.DONE : ExitCode.FAILED;
  }

  private static void holdOffUpkeep(OpenPipeline open, Terminal terminal)
      throws InterruptedException {
    long start = System.nanoTime();
    while (!open.tryLock(open.pipeline().name() + " maintain")) {
      if (System.nanoTime() - start > UPKEEP_PATIENCE.toNanos()) {
        terminal.note("Upkeep is still running. Going on beside it.");
        return;
      }
      Thread.sleep(POLL.toMillis());
    }
  }

  private List<String> subjects(Invocation invocation) {
    // What the JVM makes of bytes that its locale cannot decode. It would match nothing.
    if (values.stream().anyMatch(value -> value.indexOf('\uFFFD') >= 0)) {
      throw CommandException.badUsage(
          "A --value has characters that this locale cannot read. Use --values-file.");
    }
    List<String> all = new ArrayList<>(values);
    if (valuesFile != null) {
      read(valuesFile, invocation.standardInput())
          .lines()
          .filter(line -> !line.isEmpty())
          .limit(Erase.MAX_SUBJECTS + 1L)
          .forEach(all::add);
    }
    return all;
  }

  private static String read(Path file, InputStream standardInput) {
    int limit = MAX_FILE_MEGABYTES << 20;
    try (InputStream opened = file.toString().equals("-") ? null : Files.newInputStream(file)) {
      byte[] bytes = (opened == null ? standardInput : opened).readNBytes(limit + 1);
      if (bytes.length > limit) {
        throw CommandException.badUsage(
            "--values-file is larger than %d MB. Split it.".formatted(MAX_FILE_MEGABYTES));
      }
      String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
      if (text.indexOf('\0') >= 0) {
        // UTF-16 without its mark.
        throw new CharacterCodingException();
      }
      return text.startsWith("\uFEFF") ? text.substring(1) : text;
    } catch (CharacterCodingException e) {
      throw CommandException.badUsage("--values-file is not UTF-8 text.");
    } catch (IOException e) {
      throw CommandException.badUsage(
          "Cannot read --values-file: " + CommandException.reason(e) + ".");
    }
  }
}
