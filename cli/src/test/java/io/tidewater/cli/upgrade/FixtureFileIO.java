package io.tidewater.cli.upgrade;

import io.tidewater.sinks.catalog.LocalFileIO;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.iceberg.io.SupportsPrefixOperations;

/** Finds {@code fixture://} locations under the catalog's {@code root}, so that tables can move. */
public final class FixtureFileIO implements SupportsPrefixOperations {
  private static final long serialVersionUID = 1L;
  private static final String SCHEME = "fixture://";

  private final LocalFileIO disk = new LocalFileIO();
  private String root = "";

  @Override
  public void initialize(Map<String, String> properties) {
    root = properties.get("root") + "/";
  }

  @Override
  public Map<String, String> properties() {
    return Map.of();
  }

  @Override
  public InputFile newInputFile(String location) {
    return new Input(location, disk.newInputFile(path(location)));
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return new Output(location, disk.newOutputFile(path(location)));
  }

  @Override
  public void deleteFile(String location) {
    disk.deleteFile(path(location));
  }

  @Override
  public Iterable<FileInfo> listPrefix(String prefix) {
    List<FileInfo> files = new ArrayList<>();
    for (FileInfo file : disk.listPrefix(path(prefix))) {
      files.add(
          new FileInfo(
              SCHEME + file.location().substring(root.length()),
              file.size(),
              file.createdAtMillis()));
    }
    return files;
  }

  @Override
  public void deletePrefix(String prefix) {
    disk.deletePrefix(path(prefix));
  }

  private String path(String location) {
    return root + location.substring(SCHEME.length());
  }

  private record Input(String location, InputFile file) implements InputFile {
    @Override
    public long getLength() {
      return file.getLength();
    }

    @Override
    public SeekableInputStream newStream() {
      return file.newStream();
    }

    @Override
    public boolean exists() {
      return file.exists();
    }
  }

  private record Output(String location, OutputFile file) implements OutputFile {
    @Override
    public PositionOutputStream create() {
      return file.create();
    }

    @Override
    public PositionOutputStream createOrOverwrite() {
      return file.createOrOverwrite();
    }

    @Override
    public InputFile toInputFile() {
      return new Input(location, file.toInputFile());
    }
  }
}
