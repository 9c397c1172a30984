package io.tidewater.sinks;

import io.tidewater.sinks.internal.lineage.SinkTables;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.SeekableInputStream;

/** Counts calls to a table's store and catalog, under names such as "read manifest". */
final class StorageCalls {
  private final Map<String, Integer> counts = new ConcurrentHashMap<>();
  private final List<String> parquetRead;

  StorageCalls(List<String> parquetRead) {
    this.parquetRead = parquetRead;
  }

  Table counting(Table table) {
    return new BaseTable(new Counted(SinkTables.operations(table), this), table.name());
  }

  Map<String, Integer> during(Runnable work) {
    counts.clear();
    work.run();
    return new TreeMap<>(counts);
  }

  private void count(String call) {
    counts.merge(call, 1, Integer::sum);
  }

  private void count(String operation, String location) {
    count(operation + " " + kindOf(location));
  }

  private static String kindOf(String location) {
    if (location.endsWith(".avro")) {
      return location.contains("/snap-") ? "manifest list" : "manifest";
    }
    return location.contains("-deletes.") ? "delete file" : "data file";
  }

  private record Input(InputFile real, StorageCalls calls) implements InputFile {
    @Override
    public SeekableInputStream newStream() {
      calls.count("read", location());
      return real.newStream();
    }

    @Override
    public boolean exists() {
      calls.count("look for", location());
      return real.exists();
    }

    @Override
    public long getLength() {
      return real.getLength();
    }

    @Override
    public String location() {
      return real.location();
    }
  }

  private record Counted(TableOperations real, StorageCalls calls)
      implements TableOperations, FileIO {
    @Override
    public InputFile newInputFile(String location) {
      if (location.endsWith(".parquet")) {
        calls.parquetRead.add(location);
      }
      return new Input(real.io().newInputFile(location), calls);
    }

    @Override
    public OutputFile newOutputFile(String location) {
      calls.count("write", location);
      return real.io().newOutputFile(location);
    }

    @Override
    public void deleteFile(String location) {
      calls.count("delete", location);
      real.io().deleteFile(location);
    }

    @Override
    public FileIO io() {
      return this;
    }

    @Override
    public void commit(TableMetadata base, TableMetadata metadata) {
      calls.count("commit");
      real.commit(base, metadata);
    }

    @Override
    public TableMetadata refresh() {
      calls.count("refresh");
      return real.refresh();
    }

    @Override
    public TableMetadata current() {
      return real.current();
    }

    @Override
    public LocationProvider locationProvider() {
      return real.locationProvider();
    }

    @Override
    public String metadataFileLocation(String fileName) {
      return real.metadataFileLocation(fileName);
    }
  }
}
