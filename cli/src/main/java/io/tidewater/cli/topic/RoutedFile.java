package io.tidewater.cli.topic;

import io.tidewater.cli.home.Home;
import io.tidewater.cli.terminal.CommandException;
import java.io.IOException;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** A checked file of records, with the topic of each record and the room that each topic needs. */
public final class RoutedFile implements AutoCloseable {
  private static final int MAX_TOPICS = 10_000;

  private final RecordInput input;
  private final Routing routing;
  private final Map<String, Needs> needs = new TreeMap<>();
  private final InputFile file;

  /**
   * Where the records of a file go.
   *
   * @param chooser gives a function for one reading of the file, which may remember earlier records
   * @param isSource whether the pipeline reads a topic
   * @param ifEmpty the topic to create for a file without records
   */
  public record Routing(
      Supplier<Function<InputRecord, String>> chooser,
      Predicate<String> isSource,
      Optional<String> ifEmpty) {
    /** All records go to this topic. */
    public static Routing to(String topic) {
      return new Routing(() -> message -> topic, topic::equals, Optional.of(topic));
    }
  }

  interface RecordAction {
    void accept(String topic, InputRecord message, long line);
  }

  /** The highest of some value, and the first line that has it. */
  private record Peak(int value, long line) {
    Peak with(int other, long otherLine) {
      return other > value ? new Peak(other, otherLine) : this;
    }
  }

  private static final class Needs {
    Peak size = new Peak(0, 0);
    Peak partition = new Peak(0, 0);
  }

  /**
   * Reads the file through once.
   *
   * @throws CommandException if it has a bad line, or a record of a topic that is not a source
   */
  public RoutedFile(RecordInput input, Routing routing, Home home) throws IOException {
    this.input = input;
    this.routing = routing;
    Function<InputRecord, String> chooser = routing.chooser().get();
    this.file =
        InputFile.check(
            input, home, (message, line) -> measure(chooser.apply(message), message, line));
    if (needs.isEmpty()) {
      routing.ifEmpty().ifPresent(topic -> needs.put(topic, new Needs()));
    }
  }

  /** The topics that it goes to, by name. */
  public Set<String> topics() {
    return Collections.unmodifiableSet(needs.keySet());
  }

  @Override
  public void close() throws IOException {
    file.close();
  }

  void forEach(RecordAction action) throws IOException {
    Function<InputRecord, String> chooser = routing.chooser().get();
    file.forEach((message, line) -> action.accept(chooser.apply(message), message, line));
  }

  /** Fails if a line names a partition that the topic lacks, or is too large for it. */
  void requireFits(String topic, int partitions, int maxBytes) {
    Needs needed = Objects.requireNonNull(needs.get(topic));
    if (needed.partition.value() >= partitions) {
      throw badLine(
          needed.partition.line(),
          "topic %s has no partition %s; ask for more with --partitions"
              .formatted(topic, needed.partition.value()));
    }
    if (needed.size.value() > maxBytes) {
      throw badLine(
          needed.size.line(),
          "it has %s bytes, and the max.message.bytes of topic %s leaves room for %s"
              .formatted(needed.size.value(), topic, maxBytes));
    }
  }

  private void measure(String topic, InputRecord message, long line) {
    Needs needed = needs.computeIfAbsent(topic, unused -> admit(topic, line));
    needed.size = needed.size.with(message.size(), line);
    if (message.partition() != null) {
      needed.partition = needed.partition.with(message.partition(), line);
    }
  }

  private Needs admit(String topic, long line) {
    if (!routing.isSource().test(topic)) {
      throw badLine(
          line,
          "the pipeline does not read its topic, %s; remove the record, or send all to one topic with --topic"
              .formatted(topic));
    }
    if (needs.size() == MAX_TOPICS) {
      throw badLine(line, "the file has more than 10,000 topics; split it");
    }
    return new Needs();
  }

  private CommandException badLine(long line, String why) {
    return input.badLine(line, why, InputFile.NOTHING_SENT);
  }
}
