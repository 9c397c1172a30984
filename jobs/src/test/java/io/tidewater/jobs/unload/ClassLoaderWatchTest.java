package io.tidewater.jobs.unload;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.jobs.pipeline.yaml.connections.ReferredConnections;
import java.net.URL;
import java.net.URLClassLoader;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ClassLoaderWatchTest {
  @Test
  void aProcessThatAsksForTheCatalogWatchesItsLoaderUntilThatIsClosed() throws Exception {
    URL jar = ReferredConnections.class.getProtectionDomain().getCodeSource().getLocation();
    Thread watch;
    try (URLClassLoader ofJob = new URLClassLoader(new URL[] {jar}, new WithoutJobs())) {
      Class<?> type = ofJob.loadClass(ReferredConnections.class.getName());
      Object connections =
          type.getConstructor(Map.class, Map.class, Map.class, String.class)
              .newInstance(Map.of(), Map.of(), Map.of(), "");
      assertThat(watches()).isEmpty();

      type.getMethod("catalog").invoke(connections);
      type.getMethod("catalog").invoke(connections);

      assertThat(watches()).hasSize(1);
      watch = watches().get(0);
    }
    watch.join(Duration.ofSeconds(30).toMillis());
    assertThat(watch.isAlive()).isFalse();
  }

  private static List<Thread> watches() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().equals("tidewater-unload"))
        .toList();
  }

  /** Stands in for the class path of a Flink process, which lacks the jar's classes. */
  private static final class WithoutJobs extends ClassLoader {
    WithoutJobs() {
      super(ClassLoaderWatchTest.class.getClassLoader());
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      if (name.startsWith("io.tidewater.jobs.")) {
        throw new ClassNotFoundException(name);
      }
      return super.loadClass(name, resolve);
    }
  }
}
