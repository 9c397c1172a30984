package io.tidewater.cli;

import io.tidewater.cli.broker.Stay;
import io.tidewater.cli.demo.Demo;
import io.tidewater.cli.demo.DemoFolder;
import io.tidewater.cli.demo.Stage;
import io.tidewater.cli.terminal.ExitCode;
import io.tidewater.operators.kafka.KafkaAccess;
import java.io.IOException;
import picocli.CommandLine.Command;

@Command(
    name = "demo",
    description = "Kill and resume a job, repair a late event, and check the tables.")
final class DemoCommand implements Subcommand {

  @Override
  public ExitCode run(Invocation invocation) throws IOException {
    DemoFolder folder = invocation.closeAtEnd(DemoFolder.claimIn(invocation.homeDirectory()));
    return invocation.withHome(folder.root()).run(inFolder -> tell(folder, inFolder));
  }

  private static ExitCode tell(DemoFolder folder, Invocation invocation) throws Exception {
    var stopRequested = invocation.stopRequested();
    invocation.terminal().note("Starting an embedded Kafka broker in " + folder.root());
    OpenPipeline open = invocation.open(folder.pipelineFile());
    KafkaAccess kafka = open.brokerFor(Stay.HOST);
    Demo.tell(
        new Stage(
            folder,
            open.pipeline(),
            kafka,
            open::table,
            TetheredMain.class,
            new NestedCommands(folder.root(), stopRequested),
            stopRequested),
        invocation.terminal());
    return ExitCode.DONE;
  }
}
