package io.tidewater.cli.commands;

import io.tidewater.cli.broker.LeaseTerm;
import io.tidewater.cli.local.Invocation;
import io.tidewater.cli.local.Subcommand;
import io.tidewater.cli.terminal.ExitCode;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;

@Command(
    name = "broker",
    description = "Keep the embedded broker up, so that several commands can run at once.")
public final class BrokerCommand implements Subcommand {

  @Override
  public ExitCode run(Invocation invocation) throws IOException, InterruptedException {
    String address = invocation.embeddedBroker(LeaseTerm.HOST);
    CompletableFuture<Void> stop = invocation.stopRequested();
    invocation.terminal().result(address);
    invocation.terminal().note("The embedded broker is up. Ctrl-C stops it.");
    stop.join();
    return ExitCode.DONE;
  }
}
