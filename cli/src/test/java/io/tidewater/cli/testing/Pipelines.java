package io.tidewater.cli.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Writes small pipeline files. */
public final class Pipelines {
  private Pipelines() {}

  /** An ingest of the topic with this name into {@code shop.orders}; empty brokers are embedded. */
  public static Path ingest(Path directory, String name, String brokers) throws IOException {
    return Files.writeString(
        directory.resolve(name + ".yaml"),
        """
        name: %1$s
        job: ingest
        source: {topics: [%1$s, %1$s-other], brokers: "%2$s"}
        columns: {id: string, at: timestamptz}
        event-time: {column: at}
        table: {name: shop.orders}
        """
            .formatted(name, brokers));
  }
}
