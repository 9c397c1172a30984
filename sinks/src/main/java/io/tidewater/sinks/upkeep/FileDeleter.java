package io.tidewater.sinks.upkeep;

import java.util.Collection;
import org.apache.iceberg.io.BulkDeletionFailureException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.SupportsBulkOperations;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Deletes files that no snapshot has. One that the store refuses stays, as an orphan. */
final class FileDeleter {
  private static final Logger LOG = LoggerFactory.getLogger(FileDeleter.class);

  private FileDeleter() {}

  /** Returns how many are known to be gone. */
  static long attempt(FileIO io, Collection<String> locations) {
    if (io instanceof SupportsBulkOperations store) {
      try {
        store.deleteFiles(locations);
        return locations.size();
      } catch (RuntimeException e) {
        LOG.warn("Could not delete all of {} files", locations.size(), e);
        return e instanceof BulkDeletionFailureException some
            ? locations.size() - some.numberFailedObjects()
            : 0;
      }
    }
    long deleted = 0;
    for (String location : locations) {
      try {
        io.deleteFile(location);
        deleted++;
      } catch (RuntimeException e) {
        LOG.warn("Could not delete {}", location, e);
      }
    }
    return deleted;
  }
}
