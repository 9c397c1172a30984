package io.tidewater.cli.rollup;

import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.TestPipeline;
import io.tidewater.sinks.TableConflictException;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.jspecify.annotations.Nullable;

/**
 * A JDBC catalog that ends its job at a commit that adds rows to a chosen table. It halts the JVM
 * or, which is much quicker, fails the job for good and takes no further commit to any table.
 */
public final class CrashingCatalog extends JdbcCatalog {
  static final int HALTED = 77;
  private static final String SWITCHES = "crash-switches";

  public enum Moment {
    BEFORE_COMMIT,
    AFTER_COMMIT
  }

  /** Files, so that they work across processes. */
  public record Switches(Path directory) {
    public void arm(String table, Moment moment, boolean halts) throws IOException {
      Files.createFile(directory.resolve(table + moment));
      if (halts) {
        Files.createFile(directory.resolve("halts"));
      }
    }

    /** Whether the crash took place. */
    public boolean reset(String table, Moment moment) throws IOException {
      Files.deleteIfExists(directory.resolve(table + moment));
      Files.deleteIfExists(directory.resolve("halts"));
      return Files.deleteIfExists(directory.resolve("crashed"));
    }

    private void pass(String table, Moment moment, boolean addsRows) {
      if (addsRows && file(table + moment).delete()) {
        try {
          Files.createFile(directory.resolve("crashed"));
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
      }
      if (file("crashed").exists()) {
        if (file("halts").exists()) {
          Runtime.getRuntime().halt(HALTED);
        }
        // The sink neither waits this out nor restarts after it.
        throw new TableConflictException("The test's crash");
      }
    }

    private File file(String name) {
      return directory.resolve(name).toFile();
    }
  }

  public static Switches install(TestPipeline pipeline) throws IOException {
    Path directory = Files.createDirectory(pipeline.cli().home().resolve(SWITCHES));
    Map<String, String> properties = new HashMap<>(pipeline.catalogProperties());
    properties.remove("type");
    properties.put("catalog-impl", CrashingCatalog.class.getName());
    properties.put(SWITCHES, directory.toString());
    pipeline.with("catalog", Json.text(properties));
    return new Switches(directory);
  }

  @Override
  protected TableOperations newTableOps(TableIdentifier name) {
    var switches = new Switches(Path.of(Objects.requireNonNull(properties().get(SWITCHES))));
    return new Operations(super.newTableOps(name), name.name(), switches);
  }

  private record Operations(TableOperations real, String table, Switches switches)
      implements TableOperations {

    @Override
    public void commit(@Nullable TableMetadata base, TableMetadata next) {
      Snapshot snapshot = next.currentSnapshot();
      boolean addsRows =
          base != null
              && snapshot != null
              && base.snapshot(snapshot.snapshotId()) == null
              && snapshot.summary().containsKey(SnapshotSummary.ADDED_RECORDS_PROP);
      switches.pass(table, Moment.BEFORE_COMMIT, addsRows);
      real.commit(base, next);
      switches.pass(table, Moment.AFTER_COMMIT, addsRows);
    }

    @Override
    public TableMetadata refresh() {
      return real.refresh();
    }

    @Override
    public TableMetadata current() {
      return real.current();
    }

    @Override
    public FileIO io() {
      return real.io();
    }

    @Override
    public String metadataFileLocation(String fileName) {
      return real.metadataFileLocation(fileName);
    }

    @Override
    public LocationProvider locationProvider() {
      return real.locationProvider();
    }
  }
}
