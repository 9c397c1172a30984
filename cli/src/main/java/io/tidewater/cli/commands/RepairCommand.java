package io.tidewater.cli.commands;

import io.tidewater.cli.local.Invocation;
import io.tidewater.cli.local.LocalJobHost;
import io.tidewater.cli.local.Subcommand;
import io.tidewater.cli.terminal.ExitCode;
import io.tidewater.jobs.launch.JobRole;
import io.tidewater.jobs.launch.Jobs;
import io.tidewater.jobs.launch.ReadOptions;
import io.tidewater.jobs.many.TableOption;
import io.tidewater.jobs.pipeline.RunOptions.OnHarm;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "repair", description = "Apply the late events in the repair topic to the table.")
public final class RepairCommand implements Subcommand {

  @Mixin private ReadOptions reading;

  @Mixin private TableOption tableOption;

  @Option(names = "--force", description = Jobs.FORCE_REPAIR)
  private boolean force;

  @Override
  public ExitCode run(Invocation invocation) throws Exception {
    LocalJobHost host = LocalJobHost.claim(JobRole.REPAIR, reading, invocation);
    return host.exitCodeOf(host.launcher(tableOption).repair(reading, OnHarm.of(force)));
  }
}
