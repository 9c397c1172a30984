package io.tidewater.cli.e2e;

import io.tidewater.cli.testing.Json;
import io.tidewater.cli.testing.TestPipeline;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.jspecify.annotations.Nullable;

/** A JDBC catalog with faults. Files switch them on, so they work across processes. */
public final class FaultyCatalog extends JdbcCatalog {
  static final int HALTED = 77;
  private static final String SWITCHES = "fault-switches";

  /** All but {@code DOWN} strike once, at the next commit that adds rows to the main table. */
  enum Fault {
    DOWN,
    TIME_OUT_AFTER_COMMIT,
    HALT_BEFORE_COMMIT,
    HALT_AFTER_COMMIT
  }

  /** The switches of one catalog. */
  record Switches(Path directory) {
    void turnOn(Fault fault) throws IOException {
      Files.createFile(directory.resolve(fault.name()));
    }

    /** Whether it was on. */
    boolean turnOff(Fault fault) {
      return file(fault.name()).delete();
    }

    boolean isOn(Fault fault) {
      return file(fault.name()).exists();
    }

    /** How many calls have found the catalog down. */
    long refusals() {
      return file("refusals").length();
    }

    private void refuseIfDown() {
      if (isOn(Fault.DOWN)) {
        try {
          Files.writeString(
              directory.resolve("refusals"),
              ".",
              StandardOpenOption.CREATE,
              StandardOpenOption.APPEND);
        } catch (IOException e) {
          throw new IllegalStateException(e);
        }
        throw new UncheckedIOException(new ConnectException("The catalog is down"));
      }
    }

    private File file(String name) {
      return directory.resolve(name).toFile();
    }
  }

  /** Puts this catalog between the pipeline and its home's database. */
  static Switches install(TestPipeline pipeline) throws IOException {
    Path directory = Files.createDirectory(pipeline.cli().home().resolve(SWITCHES));
    Map<String, String> properties = new HashMap<>(pipeline.catalogProperties());
    properties.remove("type");
    properties.put("catalog-impl", FaultyCatalog.class.getName());
    properties.put(SWITCHES, directory.toString());
    pipeline.with("catalog", Json.text(properties));
    return new Switches(directory);
  }

  @Override
  protected TableOperations newTableOps(TableIdentifier name) {
    var switches = new Switches(Path.of(Objects.requireNonNull(properties().get(SWITCHES))));
    switches.refuseIfDown();
    return new Operations(super.newTableOps(name), name, switches);
  }

  private record Operations(TableOperations real, TableIdentifier name, Switches switches)
      implements TableOperations {

    @Override
    public void commit(@Nullable TableMetadata base, TableMetadata next) {
      switches.refuseIfDown();
      boolean addsRows = name.equals(TestPipeline.TABLE) && addsRows(base, next.currentSnapshot());
      if (addsRows && switches.turnOff(Fault.HALT_BEFORE_COMMIT)) {
        Runtime.getRuntime().halt(HALTED);
      }
      real.commit(base, next);
      if (addsRows && switches.turnOff(Fault.HALT_AFTER_COMMIT)) {
        Runtime.getRuntime().halt(HALTED);
      }
      if (addsRows && switches.turnOff(Fault.TIME_OUT_AFTER_COMMIT)) {
        throw new CommitStateUnknownException(new SocketTimeoutException("No answer"));
      }
    }

    private static boolean addsRows(@Nullable TableMetadata base, @Nullable Snapshot snapshot) {
      return base != null
          && snapshot != null
          && base.snapshot(snapshot.snapshotId()) == null
          && snapshot.summary().containsKey(SnapshotSummary.ADDED_RECORDS_PROP);
    }

    @Override
    public TableMetadata refresh() {
      switches.refuseIfDown();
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
