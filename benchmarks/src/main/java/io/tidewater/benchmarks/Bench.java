package io.tidewater.benchmarks;

import static java.util.stream.Collectors.joining;

import io.tidewater.benchmarks.events.Events;
import io.tidewater.benchmarks.jobs.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.util.FileUtils;

/** The broker with its topics, and the way to start contenders alike. */
final class Bench implements AutoCloseable {
  static final Path CHECKOUT = Path.of(System.getProperty("checkout", "")).toAbsolutePath();
  static final String LOGGING = "log4j2-benchmarks.properties";
  private static final Path FILES = CHECKOUT.resolve("benchmarks");
  private static final String COMMAND = CHECKOUT.resolve("tidewater").toString();

  private final Path scratch;
  private final List<String> javaOptions;
  private final Child broker;
  private final String brokers;
  private final Set<List<String>> filled = new HashSet<>();

  Bench(Path folder, List<String> moreJavaOptions) throws IOException, InterruptedException {
    scratch = folder.resolve("tidewater-scratch");
    FileUtils.deleteDirectory(scratch.toFile());
    Files.createDirectory(scratch);
    System.err.println(
        "Topics, tables and logs are in "
            + scratch
            + ". After a failure or Ctrl-C they stay until the next time.");
    javaOptions =
        Stream.concat(
                Stream.of("-Xmx2g", "-XX:+UseParallelGC", "-XX:+ExitOnOutOfMemoryError"),
                moreJavaOptions.stream())
            .toList();
    broker =
        new Child(
            List.of(COMMAND, "broker"), Map.of("TIDEWATER_JAVA_OPTS", "-Xmx1g"), scratch, "broker");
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
    return Files.createTempDirectory(scratch, "run-");
  }

  static Path file(String name) {
    return FILES.resolve(name);
  }

  /** Starts the command as a user would, on one of the benchmarks' pipeline files. */
  Child tidewater(Path folder, Events events, String command, String pipeline, String... options)
      throws IOException {
    List<String> words =
        new ArrayList<>(
            List.of(COMMAND, command, file("pipelines/" + pipeline + ".yaml").toString()));
    words.addAll(List.of(options));
    if (command.equals("run")) {
      words.addAll(List.of("--parallelism", String.valueOf(Settings.PARALLELISM)));
    }
    Map<String, String> environment = environment(folder, events);
    environment.putAll(events.variables());
    environment.put("TIDEWATER_JAVA_OPTS", String.join(" ", javaOptions));
    environment.put("TIDEWATER_CLASSPATH", file("target/classes").toString());
    return new Child(words, environment, folder, command);
  }

  /** Starts a class of the benchmarks, with the options that the command has. */
  Child java(Path folder, Events events, List<Path> moreJars, Class<?> main, List<?> arguments)
      throws IOException {
    List<String> words =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Dlog4j2.configurationFile=" + LOGGING));
    words.addAll(javaOptions);
    Stream.of("lang", "nio", "util", "util.concurrent.atomic")
        .forEach(name -> words.add("--add-opens=java.base/java." + name + "=ALL-UNNAMED"));
    words.addAll(
        List.of(
            "-cp",
            System.getProperty("java.class.path")
                + moreJars.stream().map(jar -> ":" + jar).collect(joining()),
            main.getName()));
    arguments.forEach(argument -> words.add(argument.toString()));
    return new Child(words, environment(folder, events), folder, "job");
  }

  /**
   * Deletes all that the runs have written. After a failure it is not called, so that their logs
   * stay.
   */
  void clear() throws IOException {
    broker.close();
    FileUtils.deleteDirectory(scratch.toFile());
  }

  @Override
  public void close() {
    broker.close();
  }

  private Map<String, String> environment(Path folder, Events events) {
    Map<String, String> catalog = Settings.catalog(folder);
    return new HashMap<>(
        Map.of(
            "BROKERS",
            brokers,
            "TOPIC",
            events.topic(),
            "FOLDER",
            folder.toString(),
            "CATALOG_URI",
            Objects.requireNonNull(catalog.get("uri")),
            "WAREHOUSE",
            Objects.requireNonNull(catalog.get("warehouse"))));
  }
}
