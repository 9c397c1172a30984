package io.tidewater.testing.deployment.chart;

import io.tidewater.testing.deployment.rig.Tools;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Modifier;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Asks the classes of the real Flink distribution and its plugins about options. */
final class Distribution implements AutoCloseable {
  private static final String CONFIGURATION = "org.apache.flink.configuration.";
  private static final Pattern REPORTER = Pattern.compile("metrics\\.reporter\\.[^.]+\\.(.+)");

  private final URLClassLoader loader;
  private final Map<String, Object> options = new HashMap<>();

  Distribution() throws IOException, ReflectiveOperationException {
    List<Path> jars;
    try (Stream<Path> files = Files.walk(Tools.flink())) {
      jars =
          files
              .filter(
                  file ->
                      file.toString()
                          .matches(
                              ".*/(flink-(dist|s3-fs-hadoop|metrics-prometheus)|log4j)-[^/]*\\.jar"))
              .toList();
    }
    List<URL> urls = new ArrayList<>();
    for (Path jar : jars) {
      urls.add(jar.toUri().toURL());
    }
    loader = new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
    for (Path jar : jars) {
      readOptions(jar);
    }
  }

  /**
   * Throws unless an option exists under this name, which is not a deprecated one, and takes the
   * value.
   */
  void check(String key, String value) throws ReflectiveOperationException {
    Matcher reporter = REPORTER.matcher(key);
    String name = reporter.matches() ? reporter.group(1) : key;
    Object option = options.get(name);
    if (key.startsWith("s3.")) {
      // The plugin hands these to Hadoop.
      requireConstant("org.apache.hadoop.fs.s3a.Constants", key.replaceFirst("s3", "fs.s3a"));
    } else if (reporter.matches() && name.equals("port")) {
      requireConstant("org.apache.flink.metrics.prometheus.PrometheusReporterFactory", name);
      Integer.parseInt(value);
    } else if (option == null) {
      throw new IllegalArgumentException("Flink has no option " + key);
    } else {
      Object configuration = configuration(Map.of(name, value));
      try {
        configuration
            .getClass()
            .getMethod("get", type(CONFIGURATION + "ConfigOption"))
            .invoke(configuration, option);
      } catch (InvocationTargetException e) {
        throw new IllegalArgumentException(key + " does not take " + value, e);
      }
      if (name.endsWith(".class")) {
        type(value);
      }
    }
  }

  /** A part of a TaskManager's memory as Flink works it out, such as {@code TaskHeapSize}. */
  int taskManagerMebibytes(Map<String, String> given, String part)
      throws ReflectiveOperationException {
    Object spec =
        type("org.apache.flink.runtime.clusterframework.TaskExecutorProcessUtils")
            .getMethod("processSpecFromConfig", type(CONFIGURATION + "Configuration"))
            .invoke(null, configuration(given));
    return (int) call(call(spec, "get" + part), "getMebiBytes");
  }

  @Override
  public void close() throws IOException {
    loader.close();
  }

  private void readOptions(Path jar) throws IOException, ReflectiveOperationException {
    try (ZipFile zip = new ZipFile(jar.toFile())) {
      for (String file : zip.stream().map(ZipEntry::getName).toList()) {
        if (file.matches("org/apache/flink/(?!.*shaded)[\\w/]*Options\\.class")) {
          for (Object constant :
              constants(
                  file.replace(".class", "").replace('/', '.'),
                  type(CONFIGURATION + "ConfigOption"))) {
            options.put((String) call(constant, "key"), constant);
          }
        }
      }
    }
  }

  private void requireConstant(String owner, String text) throws ReflectiveOperationException {
    if (!constants(owner, String.class).contains(text)) {
      throw new IllegalArgumentException(owner + " has no option " + text);
    }
  }

  private List<Object> constants(String owner, Class<?> ofType)
      throws ReflectiveOperationException {
    List<Object> constants = new ArrayList<>();
    for (Field field : type(owner).getDeclaredFields()) {
      if (Modifier.isStatic(field.getModifiers())
          && field.getType() == ofType
          && !field.isAnnotationPresent(Deprecated.class)) {
        field.setAccessible(true);
        constants.add(field.get(null));
      }
    }
    return constants;
  }

  private Object configuration(Map<String, String> given) throws ReflectiveOperationException {
    return type(CONFIGURATION + "Configuration")
        .getMethod("fromMap", Map.class)
        .invoke(null, given);
  }

  private Class<?> type(String name) throws ClassNotFoundException {
    return loader.loadClass(name);
  }

  private static Object call(Object target, String method) throws ReflectiveOperationException {
    return target.getClass().getMethod(method).invoke(target);
  }
}
