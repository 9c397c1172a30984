package io.tidewater.cli.commands;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.tidewater.cli.broker.LeaseTerm;
import io.tidewater.cli.local.Invocation;
import io.tidewater.cli.local.OpenPipeline;
import io.tidewater.cli.local.Subcommand;
import io.tidewater.cli.migrate.HandoverOffsets;
import io.tidewater.cli.migrate.StockSavepoint;
import io.tidewater.cli.terminal.ExitCode;
import io.tidewater.jobs.many.TableLookup.Reach;
import io.tidewater.jobs.many.TableOption;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "offsets",
    description = "Print where a job with Flink's own Kafka source stopped, for source.start.")
public final class OffsetsCommand implements Subcommand {
  @Parameters(index = "0", paramLabel = "PIPELINE", description = "The pipeline file.")
  private Path file;

  @Mixin private TableOption tableOption;

  @Parameters(
      index = "1",
      paramLabel = "SAVEPOINT",
      description = "That job's savepoint: a local folder with _metadata in it.")
  private String savepoint;

  @Option(
      names = "--group",
      paramLabel = "NAME",
      description = "That job's consumer group, for partitions from which it read no record.")
  private @Nullable String group;

  @Override
  public ExitCode run(Invocation invocation) throws IOException, InterruptedException {
    OpenPipeline open = invocation.open(file, tableOption, Reach.BROKERS);
    StockSavepoint stopped = StockSavepoint.read(savepoint, open.pipeline().source().topics());
    open.table().ifPresent(table -> HandoverOffsets.requireToEndAt(table, stopped));
    var offsets = HandoverOffsets.offsets(stopped, open.brokerFor(LeaseTerm.SHORT), group);
    invocation.terminal().result(new ObjectMapper().writeValueAsString(Map.of("offsets", offsets)));
    return ExitCode.DONE;
  }
}
