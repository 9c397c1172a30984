package io.tidewater.benchmarks.rig;

import static java.util.stream.Collectors.joining;

import io.tidewater.benchmarks.jobs.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.flink.util.FileUtils;

/** Starts contenders alike, each in a folder of its own. */
public final class ProcessStarter {
  public static final String LOGGING = "log4j2-benchmarks.properties";
  private static final Path CHECKOUT = Path.of(System.getProperty("checkout", "")).toAbsolutePath();
  private static final String COMMAND = CHECKOUT.resolve("tidewater").toString();

  /** It stays off the others' class path, and may be missing. */
  public static final Path PAIMON = file("target/paimon/paimon-flink-2.1.jar");

  private final Path scratch;
  private final List<String> javaOptions;

  public ProcessStarter(Path folder, List<String> moreJavaOptions) throws IOException {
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
  }

  public static Path file(String name) {
    return CHECKOUT.resolve("benchmarks").resolve(name);
  }

  public Path newFolder() throws IOException {
    return Files.createTempDirectory(scratch, "run-");
  }

  public Child broker() throws IOException {
    return new Child(
        List.of(COMMAND, "broker"), Map.of("TIDEWATER_JAVA_OPTS", "-Xmx1g"), scratch, "broker");
  }

  /** Starts the command as a user would, on one of the benchmarks' pipeline files. */
  public Child tidewater(
      Path folder,
      Map<String, String> variables,
      String command,
      String pipeline,
      String... options)
      throws IOException {
    List<String> words =
        new ArrayList<>(
            List.of(COMMAND, command, file("pipelines/" + pipeline + ".yaml").toString()));
    words.addAll(List.of(options));
    if (command.equals("run")) {
      words.addAll(List.of("--parallelism", String.valueOf(Settings.PARALLELISM)));
    }
    Map<String, String> environment = environment(folder, variables);
    environment.put("TIDEWATER_JAVA_OPTS", String.join(" ", javaOptions));
    environment.put("TIDEWATER_CLASSPATH", file("target/classes").toString());
    return new Child(words, environment, folder, command);
  }

  /** Starts a class of the benchmarks, with the options that the command has. */
  public Child java(
      Path folder,
      Map<String, String> variables,
      List<Path> moreJars,
      Class<?> main,
      List<?> arguments)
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
    return new Child(words, environment(folder, variables), folder, "job");
  }

  /**
   * Deletes all that the runs have written. After a failure it is not called, so that their logs
   * stay.
   */
  public void clear() throws IOException {
    FileUtils.deleteDirectory(scratch.toFile());
  }

  /** The variables that name the catalog in a folder. */
  public static Map<String, String> catalogIn(Path folder) {
    Map<String, String> catalog = Settings.catalog(folder);
    return Map.of(
        "CATALOG_URI",
        Objects.requireNonNull(catalog.get("uri")),
        "WAREHOUSE",
        Objects.requireNonNull(catalog.get("warehouse")));
  }

  private static Map<String, String> environment(Path folder, Map<String, String> variables) {
    Map<String, String> environment = new HashMap<>(catalogIn(folder));
    environment.put("FOLDER", folder.toString());
    environment.putAll(variables);
    return environment;
  }
}
