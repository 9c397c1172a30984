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

@Command(name = "replay", description = "Retry the dead letters, after fixing the pipeline file.")
public final class ReplayCommand implements Subcommand {

  @Mixin private ReadOptions reading;

  @Mixin private TableOption tableOption;

  @Option(names = "--force", description = Jobs.FORCE_REPLAY)
  private boolean force;

  @Override
  public ExitCode run(Invocation invocation) throws Exception {
    LocalJobHost host = LocalJobHost.claim(JobRole.REPLAY, reading, invocation);
    return host.exitCodeOf(host.launcher(tableOption).replay(reading, OnHarm.of(force)));
  }
}
