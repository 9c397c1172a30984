package io.tidewater.jobs.many;

import io.tidewater.jobs.pipeline.InputException;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.Target;
import io.tidewater.jobs.pipeline.TargetTable;
import io.tidewater.jobs.pipeline.ViewPipeline;
import io.tidewater.jobs.pipeline.many.TableRoute;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option {@code --table}, for a command that works on one table of a pipeline or on all. */
public final class TableOption {
  @Option(
      names = "--table",
      paramLabel = "NAME",
      description = "One table of a pipeline with many, with its namespace.")
  private @Nullable String name;

  /** Empty if the option was not given. It may name a rollup's events or a history's changes. */
  public Optional<String> name() {
    return Optional.ofNullable(name);
  }

  /** For a file with one table. Throws an {@link InputException} if the option names another. */
  public void requireToName(Pipeline pipeline) {
    requireToNameOneOf(pipeline.target().tables().stream().map(TargetTable::name).toList());
  }

  /** The same, for a view. */
  public void requireToName(ViewPipeline view) {
    requireToNameOneOf(List.of(view.table().name()));
  }

  private void requireToNameOneOf(List<String> own) {
    if (name != null && !own.contains(name)) {
      throw TableLookup.unknown(name, own);
    }
  }

  /**
   * For a command that has no use for the tables that a job keeps beside the one that users read.
   */
  public void requireOutput(Pipeline pipeline) {
    Target target = pipeline.target();
    if (name != null && !name.equals(target.output().name())) {
      throw new InputException(
          "Table %s holds the %s of table %s. Give that one to --table."
              .formatted(name, target.rowsTable().role().word(), target.output().name()));
    }
  }

  /**
   * The table that it names, or empty for all. Throws an {@link InputException} if there is none.
   */
  public Optional<TableRoute> routeIn(TableLookup tables) throws IOException, InterruptedException {
    return name == null ? Optional.empty() : Optional.of(tables.named(name));
  }

  /** The same, for a command that needs one table. Without the option, it asks for one. */
  public TableRoute oneRouteIn(TableLookup tables) throws IOException, InterruptedException {
    if (name == null) {
      throw TableLookup.unnamed(tables.all().stream().map(TableRoute::table).toList());
    }
    return tables.named(name);
  }
}
