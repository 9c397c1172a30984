package io.tidewater.benchmarks.views;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.tidewater.benchmarks.rig.Child;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;

/** Takes savepoints through the REST port of an embedded Flink. */
final class FlinkSavepoints {
  /** A free one, which the process must be told to bind. */
  final int port;

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final ObjectMapper json = new ObjectMapper();

  FlinkSavepoints() throws IOException {
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
  }

  /**
   * The size of a canonical savepoint, which has only live entries, whatever RocksDB has compacted.
   */
  long liveBytes(Child process, Path folder) throws IOException, InterruptedException {
    Path target = Files.createTempDirectory(folder, "savepoint-");
    String savepoints = "/jobs/" + send(request("/jobs")).at("/jobs/0/id").asText() + "/savepoints";
    String order =
        json.writeValueAsString(
            Map.of("target-directory", "file://" + target, "formatType", "CANONICAL"));
    String trigger =
        send(request(savepoints).POST(HttpRequest.BodyPublishers.ofString(order)))
            .path("request-id")
            .asText();
    JsonNode answer;
    do {
      process.pauseWhileRunning();
      answer = send(request(savepoints + "/" + trigger));
    } while (answer.at("/status/id").asText().equals("IN_PROGRESS"));
    if (answer.at("/operation/location").isMissingNode()) {
      throw process.failure("took no savepoint: " + answer);
    }
    try (Stream<Path> files = Files.walk(target)) {
      return files.filter(Files::isRegularFile).mapToLong(file -> file.toFile().length()).sum();
    }
  }

  private HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path));
  }

  private JsonNode send(HttpRequest.Builder request) throws IOException, InterruptedException {
    return json.readTree(http.send(request.build(), HttpResponse.BodyHandlers.ofString()).body());
  }
}
