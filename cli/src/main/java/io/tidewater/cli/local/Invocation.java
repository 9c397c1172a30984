package io.tidewater.cli.local;

import io.tidewater.cli.broker.LeaseTerm;
import io.tidewater.cli.broker.SharedBroker;
import io.tidewater.cli.home.Home;
import io.tidewater.cli.home.LogFile;
import io.tidewater.cli.terminal.ExitCode;
import io.tidewater.cli.terminal.StopSignal;
import io.tidewater.cli.terminal.Terminal;
import io.tidewater.cli.topic.LineFormat;
import io.tidewater.cli.topic.RecordInput;
import io.tidewater.jobs.many.TableLookup;
import io.tidewater.jobs.many.TableOption;
import io.tidewater.jobs.pipeline.many.PipelineDefinition;
import io.tidewater.jobs.pipeline.many.TableRoute;
import io.tidewater.jobs.pipeline.many.TableSet;
import io.tidewater.jobs.pipeline.yaml.PipelineFile;
import io.tidewater.jobs.view.ViewRefusals;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** One call of a command: its surroundings, and what it has opened. For that command's thread. */
public final class Invocation {
  private final String command;
  private final Path homeDirectory;
  private final Map<String, String> environment;
  private final InputStream standardInput;
  private final Terminal terminal;
  private final StopSignal stop;
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();
  private @Nullable Home home;
  private @Nullable LogFile log;

  public Invocation(
      String command,
      Path homeDirectory,
      Map<String, String> environment,
      InputStream standardInput,
      Terminal terminal,
      StopSignal stop) {
    this.command = command;
    this.homeDirectory = homeDirectory;
    this.environment = environment;
    this.standardInput = standardInput;
    this.terminal = terminal;
    this.stop = stop;
  }

  /** Runs the command, reports its failure if any, and closes all that it opened. */
  public ExitCode run(Subcommand subcommand) {
    try {
      return subcommand.run(this);
    } catch (Throwable failure) {
      return FailureReporter.report(failure, this);
    } finally {
      closeAll();
    }
  }

  public Terminal terminal() {
    return terminal;
  }

  public InputStream standardInput() {
    return standardInput;
  }

  /** What {@code --home} names, without creating it. */
  public Path homeDirectory() {
    return homeDirectory;
  }

  /** A call of the same command that keeps its data and log in another home. */
  public Invocation withHome(Path directory) {
    return new Invocation(command, directory, environment, standardInput, terminal, stop);
  }

  /** The first call creates the home and starts the log. */
  public Home home() {
    if (home == null) {
      home = Home.open(homeDirectory);
      logFile();
    }
    return home;
  }

  /** Where the log goes. Like {@link #home}, this starts it. */
  public Path logFile() {
    Home open = home();
    if (log == null) {
      log = closeAtEnd(new LogFile(open, command));
    }
    return log.path();
  }

  boolean isLogging() {
    return log != null;
  }

  /** The records of a file, or of standard input for {@code -}. */
  public RecordInput input(Path file, boolean envelope) {
    return new RecordInput(file, standardInput, envelope ? LineFormat.ENVELOPE : LineFormat.VALUE);
  }

  /** Reads a pipeline file, without touching the home. */
  public PipelineFile read(Path file) {
    return PipelineFile.read(file, environment);
  }

  /** The same, for a file with one table or with many. */
  public PipelineDefinition readAny(Path file) {
    return PipelineDefinition.read(file, environment);
  }

  /** Reads a pipeline file for a command that goes on to use its broker or catalog. */
  public OpenPipeline open(Path file) {
    return new OpenPipeline(read(file), this);
  }

  /** The same, for a command that takes a file with one table or with many. */
  public LocalPipeline openAny(Path file) {
    PipelineDefinition read = readAny(file);
    if (read instanceof PipelineDefinition.View view) {
      return new OpenView(view.file(), this);
    }
    return read instanceof TableSet set
        ? new OpenTables(set, this)
        : new OpenPipeline(((PipelineDefinition.OneTable) read).file(), this);
  }

  /** The same, for a command that does not apply to a view. */
  public LocalPipeline openWithTopics(Path file) {
    LocalPipeline open = openAny(file);
    if (open instanceof OpenView) {
      throw ViewRefusals.of(command);
    }
    return open;
  }

  /** The table that the option names as a pipeline of its own, or else the whole pipeline. */
  public LocalPipeline openAny(Path file, TableOption table, TableLookup.Reach reach)
      throws IOException, InterruptedException {
    LocalPipeline open = openAny(file);
    if (open instanceof OpenTables tables) {
      Optional<TableRoute> route = table.routeIn(new TableLookup(tables, reach));
      return route.isPresent() ? tables.table(route.get()) : tables;
    }
    if (open instanceof OpenView view) {
      table.requireToName(view.pipeline());
    } else {
      table.requireToName(((OpenPipeline) open).pipeline());
    }
    return open;
  }

  /** The same, for a command that needs one table. A file with many must have the option. */
  public OpenPipeline open(Path file, TableOption table, TableLookup.Reach reach)
      throws IOException, InterruptedException {
    return oneTableOf(openWithTopics(file), table, reach);
  }

  /** The same, for a pipeline that is open already. */
  public static OpenPipeline oneTableOf(
      LocalPipeline whole, TableOption table, TableLookup.Reach reach)
      throws IOException, InterruptedException {
    if (whole instanceof OpenTables tables) {
      return tables.table(table.oneRouteIn(new TableLookup(tables, reach)));
    }
    var open = (OpenPipeline) whole;
    table.requireToName(open.pipeline());
    return open;
  }

  /** The address of the home's broker, which is started or borrowed until the command ends. */
  public String embeddedBroker(LeaseTerm term) throws IOException, InterruptedException {
    return closeAtEnd(new SharedBroker(home(), terminal).lease(term)).address();
  }

  /**
   * Completes on Ctrl-C or SIGTERM, after which the command must return; its broker and log live
   * until it has. Before this is called, those signals end the process at once.
   */
  public CompletableFuture<Void> stopRequested() {
    return stop.listen();
  }

  /** Closes this when the command ends, before whatever was opened earlier. */
  public <T extends AutoCloseable> T closeAtEnd(T resource) {
    opened.push(resource);
    return resource;
  }

  private void closeAll() {
    while (!opened.isEmpty()) {
      try {
        opened.pop().close();
      } catch (Exception e) {
        LoggerFactory.getLogger(Invocation.class).warn("Could not clean up", e);
      }
    }
  }
}
