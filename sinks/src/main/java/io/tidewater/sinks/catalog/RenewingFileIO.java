package io.tidewater.sinks.catalog;

import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.apache.iceberg.io.SupportsStorageCredentials;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A table's files, through the newest credentials that its catalog hands out. It loads the table
 * again when half their time is up, so that a file which is opened has the other half.
 *
 * <p>It offers no bulk deletion, which {@code S3FileIO} does without the credentials of a prefix.
 * The catalog closes the clients.
 */
final class RenewingFileIO implements SupportsPrefixOperations {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(RenewingFileIO.class);
  private static final Pattern TEMPORARY =
      Pattern.compile("(s3\\.session-token|gcs\\.oauth2\\.token|adls\\.sas-token).*");
  private static final Pattern EXPIRY = Pattern.compile("(s3|gcs|adls)\\..*token-expires-at.*");

  /** AWS gives a session at least 15 minutes, and a catalog may have kept it for some. */
  private static final Duration UNTOLD_LIFE = Duration.ofMinutes(10);

  private static final Duration SHORTEST_PAUSE = Duration.ofSeconds(1);

  private final transient Supplier<Table> loader;
  private transient Table table;
  private long renewAt;

  @SuppressWarnings("UnusedVariable") // The catalog closes the client of a table that nobody holds.
  private transient @Nullable Table previous;

  RenewingFileIO(Table table, Supplier<Table> loader) {
    this.loader = loader;
    this.table = table;
    this.renewAt = halfway(table.io());
  }

  /** Whether the table came with temporary credentials that are not the user's own. */
  static boolean isNeededFor(Table table, Map<String, String> catalog) {
    try {
      return table.io() instanceof SupportsPrefixOperations
          && settings(table.io())
              .anyMatch(
                  setting ->
                      TEMPORARY.matcher(setting.getKey()).matches()
                          && !Objects.equals(setting.getValue(), catalog.get(setting.getKey())));
    } catch (UnsupportedOperationException hasNoProperties) {
      return false;
    }
  }

  @Override
  public InputFile newInputFile(String location) {
    return io().newInputFile(location);
  }

  @Override
  public InputFile newInputFile(String location, long length) {
    return io().newInputFile(location, length);
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return io().newOutputFile(location);
  }

  @Override
  public void deleteFile(String location) {
    io().deleteFile(location);
  }

  @Override
  public Iterable<FileInfo> listPrefix(String prefix) {
    return io().listPrefix(prefix);
  }

  @Override
  public void deletePrefix(String prefix) {
    listPrefix(prefix).forEach(file -> deleteFile(file.location()));
  }

  @Override
  public Map<String, String> properties() {
    return io().properties();
  }

  private synchronized SupportsPrefixOperations io() {
    if (System.currentTimeMillis() >= renewAt) {
      try {
        Table fresh = loader.get();
        previous = table;
        table = fresh;
      } catch (RuntimeException e) {
        LOG.warn("Could not renew the storage credentials of table {}", table.name(), e);
      }
      renewAt =
          Math.max(halfway(table.io()), System.currentTimeMillis() + SHORTEST_PAUSE.toMillis());
    }
    return (SupportsPrefixOperations) table.io();
  }

  private static long halfway(FileIO io) {
    long now = System.currentTimeMillis();
    OptionalLong expiry =
        settings(io)
            .filter(setting -> EXPIRY.matcher(setting.getKey()).matches())
            .map(Map.Entry::getValue)
            .filter(millis -> millis.matches("\\d{1,18}"))
            .mapToLong(Long::parseLong)
            .min();
    return now + (expiry.isPresent() ? expiry.getAsLong() - now : UNTOLD_LIFE.toMillis()) / 2;
  }

  private static Stream<Map.Entry<String, String>> settings(FileIO io) {
    Stream<Map.Entry<String, String>> byPrefix =
        io instanceof SupportsStorageCredentials store
            ? store.credentials().stream().flatMap(each -> each.config().entrySet().stream())
            : Stream.empty();
    return Stream.concat(io.properties().entrySet().stream(), byPrefix);
  }
}
