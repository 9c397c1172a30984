package io.tidewater.jobs.erase;

import io.tidewater.jobs.many.TableOption;
import io.tidewater.jobs.pipeline.InputException;
import io.tidewater.jobs.text.NotTextException;
import io.tidewater.jobs.text.UnicodeText;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/**
 * What an {@code erase} command line says. Any argument may be a value in the wrong place, so no
 * message quotes one.
 */
public final class EraseOptions {
  /** What to say of a command line that cannot be parsed. */
  public static final String USAGE =
      "Expected: erase PIPELINE --column COLUMN, and --value VALUE for each subject or --values-file FILE. Quote a value that has spaces.";

  private static final int MAX_FILE_MEGABYTES = 64;

  /** Finds what the option {@code --table} names. */
  public interface TableChoice<T> {
    T by(TableOption table) throws IOException, InterruptedException;
  }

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

  @Mixin private TableOption table;

  @Option(
      names = "--dry-run",
      description = "Print what would be removed. Nothing is changed, and nothing is banned.")
  private boolean isDryRun;

  /** Whether a command line that could not be parsed may hold a subject. */
  public static boolean mayHoldValue(List<String> args) {
    return args.stream().anyMatch(arg -> arg.equals("erase") || arg.startsWith("--value"));
  }

  /** The pipeline file, which exists. */
  public Path file() {
    if (!Files.exists(file)) {
      throw new InputException("The pipeline file does not exist. " + USAGE);
    }
    return file;
  }

  public boolean isDryRun() {
    return isDryRun;
  }

  /** The option {@code --table}, whose own messages would quote it. */
  public <T> T withTable(TableChoice<T> choice) throws IOException, InterruptedException {
    try {
      return choice.by(table);
    } catch (InputException e) {
      if (table.name().isEmpty()) {
        throw e;
      }
      throw new InputException(
          "--table must name one of the pipeline's tables, with its namespace.");
    }
  }

  public String column() {
    return column;
  }

  /** The values of the command line, and then those of the file. */
  public List<String> subjects(InputStream standardInput) {
    // What the JVM makes of bytes that its locale cannot decode. It would match nothing.
    if (values.stream().anyMatch(value -> value.indexOf('\uFFFD') >= 0)) {
      throw new InputException(
          "A --value has characters that this locale cannot read. Use --values-file.");
    }
    List<String> all = new ArrayList<>(values);
    if (valuesFile != null) {
      read(valuesFile, standardInput)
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
        throw new InputException(
            "--values-file is larger than %d MB. Split it.".formatted(MAX_FILE_MEGABYTES));
      }
      return UnicodeText.decode(bytes);
    } catch (NotTextException e) {
      throw new InputException(
          "Line %d of --values-file %s. Save it as UTF-8.".formatted(e.line(), e.getMessage()));
    } catch (NoSuchFileException e) {
      throw new InputException("Cannot read --values-file: there is no such file.");
    } catch (IOException e) {
      throw new InputException(
          "Cannot read --values-file: it is not a file, or permission was denied.");
    }
  }
}
