package io.tidewater.benchmarks.jobs;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.jdbc.JdbcClientPool;
import org.jspecify.annotations.Nullable;

/** Iceberg's JDBC catalog, which notes every statement that it sends in the working directory. */
public final class WatchedCatalog extends JdbcCatalog {
  private static final String FILE = "catalog-calls";

  /** One statement. The name of any table that it is about is among its parameters. */
  public record Call(long at, boolean isMaintenance, String thread, List<String> parameters) {}

  public WatchedCatalog() {
    super(null, WatchedPool::new, true);
  }

  /** The calls of the processes that ran in this folder. */
  public static List<Call> callsIn(Path folder) throws IOException {
    return Files.readAllLines(folder.resolve(FILE)).stream()
        .map(line -> List.of(line.split("\t", -1)))
        .map(
            words ->
                new Call(
                    Long.parseLong(words.get(0)),
                    Boolean.parseBoolean(words.get(1)),
                    words.get(2),
                    words.subList(3, words.size())))
        .toList();
  }

  private static synchronized void note(List<String> parameters) throws IOException {
    boolean isMaintenance =
        StackWalker.getInstance()
            .walk(frames -> frames.anyMatch(frame -> frame.getClassName().contains("Maint")));
    Files.writeString(
        Path.of(FILE),
        System.currentTimeMillis()
            + "\t"
            + isMaintenance
            + "\t"
            + Thread.currentThread().getName()
            + "\t"
            + String.join("\t", parameters)
            + "\n",
        CREATE,
        APPEND);
  }

  /** Sees a call that has returned, and gives what its caller gets. */
  private interface Watcher {
    @Nullable Object after(String method, Object[] arguments, @Nullable Object result)
        throws IOException;
  }

  private static <T> T watched(Class<T> type, T target, Watcher watcher) {
    return type.cast(
        Proxy.newProxyInstance(
            WatchedCatalog.class.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> {
              try {
                return watcher.after(method.getName(), arguments, method.invoke(target, arguments));
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            }));
  }

  private static PreparedStatement watched(PreparedStatement statement) {
    List<String> parameters = new ArrayList<>();
    return watched(
        PreparedStatement.class,
        statement,
        (method, arguments, result) -> {
          if (method.equals("setString")) {
            parameters.add(String.valueOf(arguments[1]));
          } else if (method.startsWith("execute")) {
            note(parameters);
          }
          return result;
        });
  }

  private static final class WatchedPool extends JdbcClientPool {
    WatchedPool(Map<String, String> properties) {
      super(properties.get(CatalogProperties.URI), properties);
    }

    @Override
    protected Connection newClient() {
      return watched(
          Connection.class,
          super.newClient(),
          (method, arguments, result) ->
              result instanceof PreparedStatement statement ? watched(statement) : result);
    }
  }
}
