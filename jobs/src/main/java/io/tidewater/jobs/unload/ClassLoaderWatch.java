package io.tidewater.jobs.unload;

import java.net.URLClassLoader;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Releases the {@link LibraryLeftovers} of this class's loader once that has been closed, which
 * Flink does when a job has left a process. Only tasks can ask Flink to tell them, and a JobManager
 * or a program's main method cannot, so this looks for itself.
 */
public final class ClassLoaderWatch {
  private static final String OWN_FILE =
      ClassLoaderWatch.class.getName().replace('.', '/') + ".class";
  private static final Duration BETWEEN_LOOKS = Duration.ofSeconds(1);
  private static final AtomicBoolean STARTED = new AtomicBoolean();

  private ClassLoaderWatch() {}

  /** Does nothing the second time, nor for classes on the JVM's own class path. */
  public static void start() {
    if (ClassLoaderWatch.class.getClassLoader() instanceof URLClassLoader loader
        && !STARTED.getAndSet(true)
        && isOpen(loader)) {
      HadoopShutdownHook.install(loader, () -> isOpen(loader));
      var leftovers = new LibraryLeftovers(loader);
      var thread = new Thread(null, () -> watch(loader, leftovers), "tidewater-unload", 0, false);
      thread.setContextClassLoader(loader.getParent());
      thread.setDaemon(true);
      thread.start();
    }
  }

  private static void watch(URLClassLoader loader, LibraryLeftovers leftovers) {
    try {
      while (isOpen(loader)) {
        Thread.sleep(BETWEEN_LOOKS.toMillis());
      }
      // Flink may still be closing parts of the job.
      Thread.sleep(BETWEEN_LOOKS.toMillis());
      leftovers.release();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private static boolean isOpen(URLClassLoader loader) {
    return loader.findResource(OWN_FILE) != null;
  }
}
