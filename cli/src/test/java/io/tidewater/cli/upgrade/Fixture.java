package io.tidewater.cli.upgrade;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.cli.run.BareJob;
import io.tidewater.cli.testing.BackgroundCommand;
import io.tidewater.cli.testing.Cli;
import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.Outcome;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.yaml.PipelineFile;
import io.tidewater.operators.kafka.Topics;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.catalog.Catalogs.OpenCatalog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * What one release stored for one pipeline. Its folder has the pipeline file, the steps that {@code
 * before.txt} took with that release, their {@link Archive}, and the steps that {@code after.txt}
 * takes with this one. A step is a line, and the indented lines after it.
 */
final class Fixture {
  static final Path RELEASES = Path.of("src", "test", "releases");

  private static final long SENT_AT = Instant.parse("2024-03-03T00:00:00Z").toEpochMilli();

  private final Path folder;
  private final TestBroker broker;
  private final Path directory;
  private final Path root;
  private final String name;
  private final Archive archive;
  private final Map<String, String> environment = new HashMap<>();

  Fixture(Path folder, TestBroker broker, Path directory) {
    this.folder = folder;
    this.broker = broker;
    this.directory = directory;
    this.root = directory.resolve("root");
    this.name = folder.getFileName() + "-" + folder.getParent().getFileName();
    this.archive = new Archive(folder.resolve("stored.zip.gz"));
    environment.putAll(
        Map.of(
            "NAME",
            name,
            "BROKERS",
            broker.address(),
            "ROOT",
            root.toString(),
            "TIDEWATER_SECRET",
            "pepper"));
  }

  static List<Path> foldersIn(Path parent) throws IOException {
    try (Stream<Path> folders = Files.list(parent)) {
      return folders.sorted().toList();
    }
  }

  void make() throws Exception {
    Files.createDirectories(root);
    try (var topics = new Topics(broker.kafka())) {
      topics.create(name, Optional.of(1), Map.of());
    }
    follow("before.txt");
    archive.write(root, broker, List.of(name, name + ".repair", name + ".dead"));
  }

  /** The table alone would give the same rows, but would leave the pending files out. */
  void restore() throws Exception {
    archive.putInPlace(root, broker);
    try (OpenCatalog open = Catalogs.open(pipeline().catalog())) {
      var warehouse = new Warehouse(open.catalog(), root);
      assertThat(warehouse.uncommitted()).as("pending files").isNotEmpty();
      follow("after.txt");
      assertThat(warehouse.uncommitted()).as("pending files").isEmpty();
    }
  }

  private void follow(String script) throws Exception {
    String text = Files.readString(folder.resolve(script)).replaceAll("(?m)^ *#.*\n|^\n", "");
    for (String step : text.split("\n(?! )", 0)) {
      List<String> lines = step.lines().map(String::strip).toList();
      List<String> words = List.of(lines.get(0).split(" ", -1));
      take(words.get(0), words.subList(1, words.size()), lines.subList(1, lines.size()));
    }
  }

  private void take(String verb, List<String> words, List<String> body) throws Exception {
    switch (verb) {
      case "set" -> environment.put(words.get(0), words.get(1));
      case "send" -> Archive.send(broker, name, body.stream().map(Fixture::message).toList());
      case "file" ->
          Files.write(root.resolve(words.get(0)), body.stream().map(Upgrading::json).toList());
      case "tidewater" -> command(words);
      case "property" -> {
        try (OpenCatalog open = Catalogs.open(pipeline().catalog())) {
          assertThat(open.catalog().loadTable(TestPipeline.TABLE).properties())
              .containsKey(words.get(0));
        }
      }
      case "savepoint" -> {
        try (var job = new BareJob(pipeline(), words.get(0), directory)) {
          Files.move(job.savepoint(), root.resolve(words.get(0) + "-savepoint"));
        }
      }
      case "restore-repair" -> {
        try (var job = new BareJob(pipeline(), "repair", directory)) {
          job.restore(root.resolve("repair-savepoint"));
        }
      }
      case "rows" ->
          assertThat(Upgrading.cells(command(List.of("scan")), words))
              .containsExactlyInAnyOrderElementsOf(body);
      case "side-records" ->
          assertThat(
                  Upgrading.cells(
                      command(List.of("peek", words.get(0))), words.subList(1, words.size())))
              .containsExactlyElementsOf(body);
      case "status" -> {
        JsonNode status = Json.parse(command(List.of("status", "--json", "--brief")).out());
        assertThat(
                body.stream()
                    .map(line -> line.split(" ", 2)[0])
                    .map(at -> at + " " + status.at(at).asText()))
            .containsExactlyElementsOf(body);
      }
      case "delete-files" -> assertThat(deleteFormats()).containsExactlyElementsOf(words);
      default -> throw new IllegalArgumentException("There is no step " + verb);
    }
  }

  private Outcome command(List<String> words) {
    List<Object> arguments = new ArrayList<>();
    words.forEach(word -> arguments.add(word.replace("$ROOT", root.toString())));
    arguments.add(1, folder.resolve("pipeline.yaml"));
    try (BackgroundCommand running =
        new Cli(directory.resolve("home"), environment).start(arguments.toArray())) {
      return running.outcome().exits(0);
    }
  }

  private Set<String> deleteFormats() throws IOException {
    Set<String> formats = new TreeSet<>();
    try (OpenCatalog open = Catalogs.open(pipeline().catalog());
        var tasks = open.catalog().loadTable(TestPipeline.TABLE).newScan().planFiles()) {
      tasks.forEach(task -> task.deletes().forEach(file -> formats.add(file.format().name())));
    }
    return formats;
  }

  private Pipeline pipeline() {
    return PipelineFile.read(folder.resolve("pipeline.yaml"), environment).pipeline();
  }

  private static Archive.Message message(String event) {
    return new Archive.Message(SENT_AT, null, Upgrading.json(event).getBytes(UTF_8), Map.of());
  }
}
