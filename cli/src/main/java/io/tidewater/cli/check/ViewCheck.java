package io.tidewater.cli.check;

import io.tidewater.cli.home.Home;
import io.tidewater.cli.local.OpenView;
import io.tidewater.cli.run.MiniClusterSettings;
import io.tidewater.cli.run.Workspace;
import io.tidewater.jobs.pipeline.ViewPipeline;
import io.tidewater.jobs.table.TableMismatchException;
import io.tidewater.jobs.table.ViewTableSetup;
import io.tidewater.jobs.view.ViewStart;
import io.tidewater.jobs.view.query.TimeReach;
import io.tidewater.jobs.view.query.ViewQuery;
import io.tidewater.jobs.wiring.FlinkSettings;
import io.tidewater.sinks.changes.ReadableTable;
import io.tidewater.sinks.view.ViewKey;
import io.tidewater.streams.internal.table.IcebergTypes;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.flink.configuration.Configuration;
import org.jspecify.annotations.Nullable;

/**
 * Plans a view's query, and says what a run would do. It changes nothing.
 *
 * @param savepoint the state to go on from, if not the last run's
 */
public record ViewCheck(OpenView open, Home home, @Nullable Path savepoint, Consumer<String> say) {
  /** Whether the table can hold the view. A mistake in the file is thrown. */
  public boolean fits(Path file) throws IOException, InterruptedException {
    ViewPipeline view = open.pipeline();
    ViewQuery query = open.plan(FlinkSettings.of(view, new Configuration()));
    open.file().advice().forEach(advice -> say.accept(advice.toString()));
    say.accept(file + " is valid.");
    describe(query);
    var setup = new ViewTableSetup(view, query.columns(), query.key().columns(), open.catalog());
    try {
      setup.requireFit();
    } catch (TableMismatchException misfit) {
      say.accept(String.valueOf(misfit.getMessage()));
      return false;
    }
    Optional<Path> state =
        savepoint != null ? Optional.of(savepoint) : Workspace.newestState(home, view.name());
    String rebuild =
        ViewStart.of(setup, state.map(MiniClusterSettings::uri).orElse(null)).rebuild();
    say.accept("For table " + view.table().name() + ", a run would:");
    setup.changes().forEach(change -> say.accept("  " + change));
    say.accept(
        rebuild != null
            ? "  compute the view afresh, because " + rebuild
            : "  go on from the state at %s, or compute the view afresh if that was made for another plan"
                .formatted(state.orElseThrow()));
    return true;
  }

  private void describe(ViewQuery query) {
    say.accept(
        "It reads "
            + query.inputs().stream().map(ReadableTable::name).collect(Collectors.joining(", "))
            + ".");
    say.accept("Its columns are:");
    query
        .columns()
        .columns()
        .forEach(
            column -> say.accept("  " + column.name() + ": " + IcebergTypes.name(column.type())));
    ViewKey key = query.key();
    say.accept(
        key.columns().isEmpty()
            ? "It has no key, so a changed row is a delete and an insert."
            : "Its key is %s.%s"
                .formatted(
                    String.join(", ", key.columns()),
                    key.isCertain()
                        ? ""
                        : " The planner cannot prove that unique, so the job stops if two rows share it."));
    TimeReach reach = query.reach();
    say.accept(
        reach == null
            ? "Its state is not bounded: it grows with its inputs."
            : "Its state is bounded: it keeps only recent rows, and combines those within %s of each other."
                .formatted(
                    reach.reach().toString().substring("PT".length()).toLowerCase(Locale.ROOT)));
  }
}
