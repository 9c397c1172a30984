package io.tidewater.cli.many.faults;

import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.jspecify.annotations.Nullable;

/** A JDBC catalog whose tables suffer their pipeline's {@link Mishaps}. */
public final class MishapCatalog extends JdbcCatalog {
  @Override
  protected TableOperations newTableOps(TableIdentifier name) {
    String pipeline = Objects.requireNonNull(properties().get(Mishaps.PROPERTY));
    Mishaps.of(pipeline).call(name.toString());
    return new Operations(super.newTableOps(name), name.toString(), pipeline);
  }

  private record Operations(TableOperations real, String table, String pipeline)
      implements TableOperations {
    @Override
    public void commit(@Nullable TableMetadata base, TableMetadata next) {
      Mishaps.of(pipeline).commit(table, base, next, real);
    }

    @Override
    public TableMetadata refresh() {
      Mishaps.of(pipeline).call(table);
      return real.refresh();
    }

    @Override
    public TableMetadata current() {
      return real.current();
    }

    @Override
    public FileIO io() {
      return new Store(real.io(), table, pipeline);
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

  private record Store(FileIO real, String table, String pipeline) implements FileIO {
    @Override
    public OutputFile newOutputFile(String location) {
      if (location.endsWith(".parquet")) {
        Mishaps.of(pipeline).createDataFile(table);
      }
      return real.newOutputFile(location);
    }

    @Override
    public InputFile newInputFile(String location) {
      return real.newInputFile(location);
    }

    @Override
    public void deleteFile(String location) {
      real.deleteFile(location);
    }

    @Override
    public Map<String, String> properties() {
      return real.properties();
    }
  }
}
