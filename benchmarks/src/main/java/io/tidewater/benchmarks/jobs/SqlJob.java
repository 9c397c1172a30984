package io.tidewater.benchmarks.jobs;

import io.tidewater.sinks.catalog.Catalogs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.StatementSet;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.table.catalog.CatalogDescriptor;

/**
 * Runs scripts of Flink SQL as one job or, with {@code table.dml-sync}, each insert in turn. The
 * folder of the run is the working directory.
 */
public final class SqlJob {
  private static final Pattern SET = Pattern.compile("SET '(.+)' = '(.+)'");
  private static final Pattern VARIABLE = Pattern.compile("\\$\\{(\\w+)}");

  private SqlJob() {}

  public static void main(String[] scripts) throws Exception {
    Path folder = Path.of("").toAbsolutePath();
    Configuration settings = Settings.flink(folder);
    List<String> statements = new ArrayList<>();
    for (String script : scripts) {
      for (String statement : statementsIn(Path.of(script))) {
        Matcher set = SET.matcher(statement);
        if (set.matches()) {
          settings.setString(set.group(1), set.group(2));
        } else {
          statements.add(statement);
        }
      }
    }
    if (settings.getString("execution.runtime-mode", "").equals("batch")) {
      settings.removeKey("execution.checkpointing.interval");
    }
    TableEnvironment flink =
        TableEnvironment.create(
            EnvironmentSettings.newInstance().withConfiguration(settings).build());
    Configuration catalog = Configuration.fromMap(Settings.catalog(folder));
    catalog.setString("type", "iceberg");
    // A JDBC catalog keeps its tables under its name.
    flink.createCatalog(
        Catalogs.DEFAULT_NAME, CatalogDescriptor.of(Catalogs.DEFAULT_NAME, catalog));

    boolean isInTurn = settings.get(TableConfigOptions.TABLE_DML_SYNC);
    StatementSet inserts = flink.createStatementSet();
    for (String statement : statements) {
      if (statement.startsWith("INSERT") && !isInTurn) {
        inserts.addInsertSql(statement);
      } else {
        flink.executeSql(statement);
      }
    }
    if (!isInTurn) {
      inserts.execute().await();
    }
    System.exit(0);
  }

  private static List<String> statementsIn(Path script) throws IOException {
    return Arrays.stream(Files.readString(script).replaceAll("(?m)^--.*$", "").split(";", -1))
        .map(String::strip)
        .filter(statement -> !statement.isEmpty())
        .map(
            statement ->
                VARIABLE
                    .matcher(statement)
                    .replaceAll(
                        found ->
                            Matcher.quoteReplacement(
                                Objects.requireNonNull(System.getenv(found.group(1)))
                                    .replace("'", "''"))))
        .toList();
  }
}
