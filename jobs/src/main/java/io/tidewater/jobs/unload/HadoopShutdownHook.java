package io.tidewater.jobs.unload;

import java.util.function.BooleanSupplier;
import org.apache.hadoop.util.ShutdownHookManager;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Stands in for Hadoop's shutdown hook, which loads classes. Flink's client closes a program's
 * loader just before it exits, and the hook would then end in a stack trace.
 */
final class HadoopShutdownHook extends Thread {
  private final Thread original;
  private final BooleanSupplier isLoaderOpen;

  private HadoopShutdownHook(Thread original, ClassLoader loader, BooleanSupplier isLoaderOpen) {
    super(null, null, "tidewater-hadoop-hook", 0, false);
    this.original = original;
    this.isLoaderOpen = isLoaderOpen;
    setContextClassLoader(loader);
  }

  /** Leaves alone a Hadoop that is not this loader's. */
  static void install(ClassLoader loader, BooleanSupplier isLoaderOpen) {
    try {
      Thread original = find(loader);
      if (original != null && Runtime.getRuntime().removeShutdownHook(original)) {
        Runtime.getRuntime()
            .addShutdownHook(new HadoopShutdownHook(original, loader, isLoaderOpen));
      }
    } catch (ReflectiveOperationException | RuntimeException e) {
      LoggerFactory.getLogger(HadoopShutdownHook.class)
          .debug("Hadoop's shutdown hook stays as it is", e);
    }
  }

  private static @Nullable Thread find(ClassLoader loader) throws ReflectiveOperationException {
    if (ShutdownHookManager.class.getClassLoader() != loader) {
      return null;
    }
    // This adds the hook, unless Hadoop has done so already.
    Class<?> manager = ShutdownHookManager.get().getClass();
    return new JdkInternals()
        .shutdownHooks().stream()
            .filter(hook -> hook.getClass().getClassLoader() == loader)
            .filter(hook -> hook.getClass().getName().startsWith(manager.getName()))
            .findAny()
            .orElse(null);
  }

  @Override
  @SuppressWarnings("DoNotCall") // It is the work that is wanted, and not a second thread.
  public void run() {
    try {
      if (isLoaderOpen.getAsBoolean()) {
        original.run();
      }
    } catch (NoClassDefFoundError e) {
      // Another hook may have closed the loader meanwhile.
      if (isLoaderOpen.getAsBoolean()) {
        throw e;
      }
    }
  }
}
