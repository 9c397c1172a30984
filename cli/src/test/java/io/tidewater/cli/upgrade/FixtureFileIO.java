package io.tidewater.cli.upgrade;

import io.tidewater.sinks.catalog.LocalFileIO;
import io.tidewater.sinks.internal.files.AliasedInputFile;
import io.tidewater.sinks.internal.files.AliasedOutputFile;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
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
    return new AliasedInputFile(location, disk.newInputFile(path(location)));
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return new AliasedOutputFile(location, disk.newOutputFile(path(location)));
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
}
