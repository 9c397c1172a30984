package io.tidewater.sinks.simulation;

import java.util.concurrent.ConcurrentHashMap;
import org.apache.iceberg.inmemory.InMemoryFileIO;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.SupportsPrefixOperations;

/** Files in memory that can be listed, and that age when they are told to. */
final class SimulatedStore implements SupportsPrefixOperations {
  private static final long serialVersionUID = 1L;

  private final InMemoryFileIO files = new InMemoryFileIO();
  private final ConcurrentHashMap<String, Long> createdAt = new ConcurrentHashMap<>();

  /** Makes every file older than any orphan age, as a long outage does. */
  void age() {
    createdAt.replaceAll((location, time) -> 0L);
  }

  @Override
  public InputFile newInputFile(String location) {
    return files.newInputFile(location);
  }

  @Override
  public OutputFile newOutputFile(String location) {
    createdAt.put(location, System.currentTimeMillis());
    return files.newOutputFile(location);
  }

  @Override
  public void deleteFile(String location) {
    if (files.fileExists(location)) {
      files.deleteFile(location);
      createdAt.remove(location);
    }
  }

  @Override
  public Iterable<FileInfo> listPrefix(String prefix) {
    return createdAt.entrySet().stream()
        .filter(file -> file.getKey().startsWith(prefix) && files.fileExists(file.getKey()))
        .map(file -> new FileInfo(file.getKey(), 0, file.getValue()))
        .toList();
  }

  @Override
  public void deletePrefix(String prefix) {
    listPrefix(prefix).forEach(file -> deleteFile(file.location()));
  }
}
