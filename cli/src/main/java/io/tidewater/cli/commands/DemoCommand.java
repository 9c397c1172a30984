package io.tidewater.cli.commands;

import io.tidewater.cli.broker.LeaseTerm;
import io.tidewater.cli.demo.Demo;
import io.tidewater.cli.demo.DemoContext;
import io.tidewater.cli.demo.DemoFolder;
import io.tidewater.cli.local.Invocation;
import io.tidewater.cli.local.OpenPipeline;
import io.tidewater.cli.local.Subcommand;
import io.tidewater.cli.terminal.ExitCode;
import io.tidewater.operators.kafka.KafkaAccess;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.ParentCommand;

@Command(
    name = "demo",
    description = "Kill and resume a job, repair a late event, and check the tables.")
public final class DemoCommand implements Subcommand {
  @ParentCommand private RootCommand root;

  @Override
  public ExitCode run(Invocation invocation) throws IOException {
    DemoFolder folder = invocation.closeAtEnd(DemoFolder.claimIn(invocation.homeDirectory()));
    return invocation.withHome(folder.root()).run(inFolder -> tell(folder, inFolder));
  }

  private ExitCode tell(DemoFolder folder, Invocation invocation) throws Exception {
    var stopRequested = invocation.stopRequested();
    invocation.terminal().note("Starting an embedded Kafka broker in " + folder.root());
    OpenPipeline open = invocation.open(folder.pipelineFile());
    KafkaAccess kafka = open.brokerFor(LeaseTerm.HOST);
    Demo.tell(
        new DemoContext(
            folder,
            open.pipeline(),
            kafka,
            open::table,
            root.childMain(),
            new NestedCommands(root, folder.root(), stopRequested),
            stopRequested),
        invocation.terminal());
    return ExitCode.DONE;
  }
}
