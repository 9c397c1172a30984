package io.tidewater.jobs.unload;

import java.io.File;
import java.io.IOException;
import java.lang.ref.Reference;
import java.nio.file.Files;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadPoolExecutor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What Iceberg, Hadoop and their clients keep for the life of a JVM, with no way to close it. Any
 * one thread, shutdown hook or driver holds on to all the classes of its loader.
 *
 * <p>A thing is released only if its code is such a library's, from this very loader: so not
 * Flink's, another job's, or the user's own. A thread's context class loader would prove nothing,
 * as Flink's threads inherit that from a task.
 *
 * <p>A closed loader loads no more classes, so the constructor loads all that are needed.
 */
final class LibraryLeftovers {
  private static final Logger LOG = LoggerFactory.getLogger(LibraryLeftovers.class);
  private static final List<String> LIBRARIES =
      List.of("org.apache.iceberg.", "org.apache.hadoop.", "software.amazon.awssdk.");

  private interface Step {
    void run() throws ReflectiveOperationException, IOException, SQLException;
  }

  private final ClassLoader loader;
  private final JdkInternals internals = new JdkInternals();
  private final Class<?> ownHook = HadoopShutdownHook.class;
  private final List<Step> steps =
      List.of(
          this::deregisterDrivers,
          this::deleteSnappyLibrary,
          this::stopConnectionReaper,
          this::removeShutdownHooks,
          this::endThreads,
          this::clearThreadLocals);

  LibraryLeftovers(ClassLoader loader) {
    this.loader = loader;
  }

  void release() {
    for (Step step : steps) {
      try {
        step.run();
      } catch (Exception | LinkageError e) {
        LOG.warn(
            "The classes of a job that has ended may stay in memory. To free them, env.java.opts.all must open java.lang and java.util.concurrent, as Flink's own configuration file does.",
            e);
      }
    }
  }

  private void deregisterDrivers() throws SQLException {
    for (Driver driver : Collections.list(DriverManager.getDrivers())) {
      if (driver.getClass().getClassLoader() == loader) {
        DriverManager.deregisterDriver(driver);
      }
    }
  }

  /** Each loader unpacks a copy, which would stay until the JVM ends. */
  private void deleteSnappyLibrary() throws ReflectiveOperationException, IOException {
    if (staticField("org.xerial.snappy.SnappyLoader", "nativeLibFile") instanceof File library
        // Without a UUID it is an installed one, which org.xerial.snappy.lib.path names.
        && library.getName().matches("snappy-.*-\\p{XDigit}{12}-.*")) {
      Files.deleteIfExists(library.toPath());
    }
  }

  /** It ends with the last S3 client, but a catalog closes those late or never. */
  private void stopConnectionReaper() throws ReflectiveOperationException {
    Object reaper =
        staticField(
            "software.amazon.awssdk.http.apache5.internal.conn.IdleConnectionReaper", "INSTANCE");
    Object task = reaper == null ? null : internals.get(reaper, "reaperTask");
    if (task != null) {
      internals.field(task.getClass(), "stopping").setBoolean(task, true);
    }
  }

  private void removeShutdownHooks() throws ReflectiveOperationException {
    for (Thread hook : internals.shutdownHooks()) {
      if (ownHook.isInstance(hook) || isLeftOver(hook) || isLeftOver(internals.task(hook))) {
        Runtime.getRuntime().removeShutdownHook(hook);
      }
    }
  }

  private void endThreads() throws ReflectiveOperationException {
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      ThreadPoolExecutor pool = internals.pool(thread);
      if (pool != null && isLeftOver(pool.getThreadFactory())) {
        for (Runnable waiting : pool.shutdownNow()) {
          if (waiting instanceof Future<?> awaited) {
            awaited.cancel(false);
          }
        }
      } else if (isLeftOver(internals.task(thread))) {
        thread.interrupt();
      }
    }
  }

  /** The threads in which a JobManager runs main methods never end. */
  private void clearThreadLocals() throws ReflectiveOperationException {
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      for (Reference<?> entry : internals.threadLocals(thread)) {
        if (isLeftOver(internals.get(entry, "value"))) {
          entry.clear();
          internals.field(entry.getClass(), "value").set(entry, null);
        }
      }
    }
  }

  private boolean isLeftOver(@Nullable Object code) {
    return code != null
        && code.getClass().getClassLoader() == loader
        && LIBRARIES.stream().anyMatch(code.getClass().getName()::startsWith);
  }

  /** Null too if the job never used that class. */
  private @Nullable Object staticField(String className, String field)
      throws ReflectiveOperationException {
    try {
      Class<?> type = Class.forName(className, false, loader);
      return type.getClassLoader() == loader ? internals.field(type, field).get(null) : null;
    } catch (ClassNotFoundException unused) {
      return null;
    }
  }
}
