package io.tidewater.benchmarks;

import io.tidewater.benchmarks.events.Events;
import io.tidewater.benchmarks.rig.Child;
import io.tidewater.benchmarks.rig.ProcessStarter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;

/** The broker with its topics, and the contenders that read them. */
final class Bench implements AutoCloseable {
  private final ProcessStarter starter;
  private final Child broker;
  private final String brokers;
  private final Set<List<String>> filled = new HashSet<>();

  Bench(ProcessStarter starter) throws IOException, InterruptedException {
    this.starter = starter;
    broker = starter.broker();
    brokers = broker.awaitOutput("(?m)^127\\.0\\.0\\.1:\\d+$");
  }

  TopicFeed feed(Events events) throws ExecutionException, InterruptedException {
    return new TopicFeed(brokers, events);
  }

  /** Puts the events into their topic, unless they are there. */
  void fill(Events events) throws ExecutionException, InterruptedException, IOException {
    if (filled.add(events.topics())) {
      System.err.printf("Sending %,d events to %s%n", events.count(), events.topic());
      try (TopicFeed feed = feed(events)) {
        IntStream.range(0, events.count()).forEach(feed::send);
      }
      // Or the first contender would share the disk with the broker's writes.
      new ProcessBuilder("sync").start().waitFor();
    }
  }

  Path newFolder() throws IOException {
    return starter.newFolder();
  }

  /** See {@link ProcessStarter#tidewater}. */
  Child tidewater(Path folder, Events events, String command, String pipeline, String... options)
      throws IOException {
    Map<String, String> variables = new HashMap<>(topicOf(events));
    variables.putAll(events.variables());
    return starter.tidewater(folder, variables, command, pipeline, options);
  }

  /** See {@link ProcessStarter#java}. */
  Child java(Path folder, Events events, List<Path> moreJars, Class<?> main, List<?> arguments)
      throws IOException {
    return starter.java(folder, topicOf(events), moreJars, main, arguments);
  }

  @Override
  public void close() {
    broker.close();
  }

  private Map<String, String> topicOf(Events events) {
    return Map.of("BROKERS", brokers, "TOPIC", events.topic());
  }
}
