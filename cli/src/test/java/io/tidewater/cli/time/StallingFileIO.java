package io.tidewater.cli.time;

import io.tidewater.sinks.catalog.LocalFileIO;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;

/** The local disk, on which one writer can be made to wait. */
public final class StallingFileIO implements FileIO {
  private static final long serialVersionUID = 1L;
  private static final AtomicBoolean ARMED = new AtomicBoolean();
  private static final Semaphore RELEASE = new Semaphore(0);

  private final LocalFileIO disk = new LocalFileIO();

  static void stallAtNextDataFile() {
    RELEASE.drainPermits();
    ARMED.set(true);
  }

  static boolean isStalled() {
    return RELEASE.hasQueuedThreads();
  }

  static void release() {
    RELEASE.release();
  }

  @Override
  public OutputFile newOutputFile(String location) {
    if (location.endsWith(".parquet") && ARMED.getAndSet(false)) {
      RELEASE.acquireUninterruptibly();
    }
    return disk.newOutputFile(location);
  }

  @Override
  public InputFile newInputFile(String location) {
    return disk.newInputFile(location);
  }

  @Override
  public void deleteFile(String location) {
    disk.deleteFile(location);
  }

  @Override
  public Map<String, String> properties() {
    return Map.of();
  }
}
