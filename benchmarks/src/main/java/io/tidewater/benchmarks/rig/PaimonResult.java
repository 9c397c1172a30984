package io.tidewater.benchmarks.rig;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The Paimon table that a run writes. */
public final class PaimonResult {
  private PaimonResult() {}

  /** The time of its last commit of rows, in epoch milliseconds. */
  public static long lastWrite(Path folder) throws IOException {
    long last = 0;
    try (var snapshots =
        Files.newDirectoryStream(
            folder.resolve("paimon/default.db/result/snapshot"), "snapshot-*")) {
      for (Path file : snapshots) {
        JsonNode snapshot = new ObjectMapper().readTree(file.toFile());
        if (snapshot.path("commitKind").asText().equals("APPEND")
            && snapshot.path("deltaRecordCount").asLong() > 0) {
          last = Math.max(last, snapshot.path("timeMillis").asLong());
        }
      }
    }
    return last;
  }
}
