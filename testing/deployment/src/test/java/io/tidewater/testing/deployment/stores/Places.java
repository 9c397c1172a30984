package io.tidewater.testing.deployment.stores;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.tidewater.testing.deployment.rig.Artifacts;
import io.tidewater.testing.deployment.rig.FlinkCluster;
import io.tidewater.testing.deployment.rig.ObjectStore;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;

/** The contents of the places where a secret could show, by their names. */
final class Places {
  private static final List<String> OF_CLUSTER =
      List.of(
          "/config",
          "/overview",
          "/jars",
          "/jobs/overview",
          "/taskmanagers",
          "/jobmanager/config",
          "/jobmanager/environment",
          "/jobmanager/metrics",
          "/jobmanager/log",
          "/jobmanager/logs",
          "/jobmanager/thread-dump");
  private static final List<String> OF_TASK_MANAGER =
      List.of("", "/metrics", "/log", "/logs", "/thread-dump");
  private static final List<String> OF_JOB =
      List.of(
          "",
          "/plan",
          "/config",
          "/exceptions",
          "/accumulators",
          "/metrics",
          "/checkpoints",
          "/checkpoints/config",
          "/jobmanager/config",
          "/jobmanager/environment");
  private static final List<String> OF_VERTEX =
      List.of(
          "",
          "/accumulators",
          "/subtasks/accumulators",
          "/subtasks/0",
          "/subtasktimes",
          "/taskmanagers",
          "/metrics",
          "/watermarks");

  private Places() {}

  /** What the web UI is made from. */
  static Map<String, byte[]> pages(FlinkCluster cluster) {
    List<String> paths = new ArrayList<>(OF_CLUSTER);
    for (JsonNode manager : cluster.get("/taskmanagers").get("taskmanagers")) {
      OF_TASK_MANAGER.forEach(
          page -> paths.add("/taskmanagers/" + manager.get("id").asText() + page));
    }
    for (JsonNode each : cluster.get("/jobs").get("jobs")) {
      String job = "/jobs/" + each.get("id").asText();
      OF_JOB.forEach(page -> paths.add(job + page));
      for (JsonNode vertex : cluster.get(job).get("vertices")) {
        OF_VERTEX.forEach(page -> paths.add(job + "/vertices/" + vertex.get("id").asText() + page));
      }
    }
    Map<String, byte[]> pages = new TreeMap<>();
    Map<String, Boolean> answered = new TreeMap<>();
    for (String path : paths) {
      String kind = path.replaceAll("\\p{XDigit}{32}", "id");
      try {
        pages.put(path, cluster.request("GET", path, "").getBytes(UTF_8));
        answered.put(kind, true);
      } catch (UncheckedIOException e) {
        // Not every job has every page, and the error may quote something too.
        pages.put(path, e.toString().getBytes(UTF_8));
        answered.putIfAbsent(kind, false);
      }
    }
    assertThat(answered).as("the kinds of page that answered").doesNotContainValue(false);
    return pages;
  }

  /** The files below a folder, less the copies of the jar and those that go meanwhile. */
  static Map<String, byte[]> files(Path folder) throws IOException {
    long jar = Files.size(Artifacts.jar());
    Map<String, byte[]> files = new TreeMap<>();
    Files.walkFileTree(
        folder,
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes)
              throws IOException {
            try {
              if (attributes.isRegularFile() && attributes.size() != jar) {
                files.put(file.toString(), Files.readAllBytes(file));
              }
              return FileVisitResult.CONTINUE;
            } catch (IOException e) {
              return visitFileFailed(file, e);
            }
          }

          @Override
          public FileVisitResult visitFileFailed(Path file, IOException failure)
              throws IOException {
            if (failure instanceof NoSuchFileException) {
              return FileVisitResult.CONTINUE;
            }
            throw failure;
          }
        });
    return files;
  }

  /** The metadata files, manifests and lists of all tables. */
  static Map<String, byte[]> tableMetadata(ObjectStore store) {
    Map<String, byte[]> files = new TreeMap<>();
    for (String key : store.list("")) {
      try {
        if (key.contains("/metadata/")) {
          files.put(
              key,
              store
                  .client()
                  .getObjectAsBytes(get -> get.bucket(ObjectStore.BUCKET).key(key))
                  .asByteArray());
        }
      } catch (NoSuchKeyException expired) {
        // Upkeep goes on.
      }
    }
    return files;
  }
}
