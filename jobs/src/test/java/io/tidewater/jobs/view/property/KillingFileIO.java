package io.tidewater.jobs.view.property;

import io.tidewater.sinks.catalog.LocalFileIO;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;

/** Local files, for jobs that are to die at a chosen point. Flink then restores a checkpoint. */
public final class KillingFileIO implements FileIO {
  /** In the message of each death. */
  static final String KILLED = "Killed by the test";

  private static final long serialVersionUID = 1L;
  private static final Map<String, Point> ARMED = new ConcurrentHashMap<>();

  private final LocalFileIO files = new LocalFileIO();

  /** Where a job dies, by the file that it is about to write. */
  enum Point {
    BEFORE_CHECKPOINT("/data/.*"),
    BETWEEN_CHECKPOINT_AND_COMMIT("/metadata/.*metadata\\.json");

    private final String file;

    Point(String file) {
      this.file = file;
    }
  }

  /** The job that writes the table at this location dies once. */
  static void arm(String location, Point point) {
    ARMED.put(location, point);
  }

  /** Returns whether the job had yet to die. */
  static boolean disarm(String location) {
    return ARMED.remove(location) != null;
  }

  @Override
  public OutputFile newOutputFile(String location) {
    ARMED.forEach(
        (table, point) -> {
          if (location.matches(Pattern.quote(table) + point.file) && ARMED.remove(table, point)) {
            // The sink would try again after an exception.
            throw new AssertionError(KILLED);
          }
        });
    return files.newOutputFile(location);
  }

  @Override
  public InputFile newInputFile(String location) {
    return files.newInputFile(location);
  }

  @Override
  public void deleteFile(String location) {
    files.deleteFile(location);
  }

  @Override
  public Map<String, String> properties() {
    return Map.of();
  }
}
