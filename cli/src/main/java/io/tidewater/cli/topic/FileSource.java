package io.tidewater.cli.topic;

import io.tidewater.jobs.backfill.BackfillSource;
import io.tidewater.jobs.backfill.SourceId;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Optional;
import org.apache.iceberg.Table;

/** The records of a file, as {@code produce} would send them. */
public record FileSource(InputFile file, String id) implements BackfillSource {

  /** Reads the file through, to name it. */
  public static FileSource of(InputFile file) throws IOException {
    SourceId id = new SourceId();
    file.forEach((message, line) -> id.add(message.key()).add(message.value()));
    return new FileSource(file, id.finish());
  }

  @Override
  public Optional<Table> table() {
    return Optional.empty();
  }

  @Override
  public void forEach(Visitor visitor) throws IOException {
    file.forEach(
        (message, line) -> {
          try {
            visitor.visit(new Entry(message.key(), message.value(), -1, -1, message.headers()));
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
  }
}
