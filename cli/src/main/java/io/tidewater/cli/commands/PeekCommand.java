package io.tidewater.cli.commands;

import io.tidewater.cli.broker.LeaseTerm;
import io.tidewater.cli.local.Invocation;
import io.tidewater.cli.local.LocalPipeline;
import io.tidewater.cli.local.OpenPipeline;
import io.tidewater.cli.local.OpenTables;
import io.tidewater.cli.local.Subcommand;
import io.tidewater.cli.terminal.CommandException;
import io.tidewater.cli.terminal.ExitCode;
import io.tidewater.cli.topic.SideTopicPrinter;
import io.tidewater.jobs.many.SideAddressee;
import io.tidewater.jobs.many.TableOption;
import io.tidewater.jobs.sidetopics.OwnRecords;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(name = "peek", description = "Print the dead letters or the late records as JSON lines.")
public final class PeekCommand implements Subcommand {
  @Parameters(index = "0", paramLabel = "PIPELINE", description = "The pipeline file.")
  private Path file;

  @Parameters(
      index = "1",
      paramLabel = "late|dead",
      completionCandidates = Sides.class,
      description = "Which topic to print.")
  private String side;

  @Mixin private TableOption tableOption;

  @Override
  public ExitCode run(Invocation invocation) throws IOException, InterruptedException {
    LocalPipeline open = invocation.openWithTopics(file);
    String topic =
        switch (side) {
          case "dead" -> open.settings().deadLetterTopic();
          case "late" -> open.settings().repairTopic();
          default -> throw CommandException.badUsage("Expected late or dead, not '" + side + "'.");
        };
    if (open instanceof OpenTables many) {
      List<SideAddressee> addressees = SideAddressee.in(many, tableOption);
      SideTopicPrinter.printForEach(many.kafka(), topic, addressees, invocation.terminal());
    } else {
      OpenPipeline one = (OpenPipeline) open;
      tableOption.requireToName(one.pipeline());
      SideTopicPrinter.print(
          one.brokerFor(LeaseTerm.SHORT),
          topic,
          OwnRecords.of(one.progress()),
          invocation.terminal());
    }
    return ExitCode.DONE;
  }

  static final class Sides implements Iterable<String> {
    @Override
    public Iterator<String> iterator() {
      return List.of("late", "dead").iterator();
    }
  }
}
