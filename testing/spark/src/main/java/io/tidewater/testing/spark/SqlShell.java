package io.tidewater.testing.spark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.classic.SparkSession;

/**
 * Runs each line of standard input as SQL, and answers with a line of JSON that has either {@code
 * rows} or {@code error}. It ends when its standard input does, so it cannot outlive the test that
 * started it.
 */
public final class SqlShell {
  private static final String LOOPBACK = "127.0.0.1";

  private SqlShell() {}

  /** Takes its catalogs as {@code spark.sql.catalog.*} system properties. */
  public static void main(String[] args) {
    var answers = new PrintStream(System.out, true, UTF_8);
    System.setOut(System.err);
    SparkSession spark =
        SparkSession.builder()
            .master("local[1]")
            .config("spark.ui.enabled", false)
            .config("spark.driver.host", LOOPBACK)
            .config("spark.driver.bindAddress", LOOPBACK)
            .config("spark.log.level", "WARN")
            .config(
                "spark.sql.extensions",
                "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions")
            .config("spark.sql.session.timeZone", "UTC")
            // The tables are tiny, so planning and compiling would take most of the time.
            .config("spark.sql.shuffle.partitions", 1)
            .config("spark.sql.adaptive.enabled", false)
            .config("spark.sql.codegen.wholeStage", false)
            .getOrCreate();
    new BufferedReader(new InputStreamReader(System.in, UTF_8))
        .lines()
        .forEach(statement -> answers.println(answer(spark, statement)));
    System.exit(0);
  }

  private static String answer(SparkSession spark, String statement) {
    try {
      return spark.sql(statement).collectAsList().stream()
          .map(Row::json)
          .collect(joining(",", "{\"rows\":[", "]}"));
    } catch (Exception e) { // Scala throws checked exceptions without declaring them.
      var trace = new StringWriter();
      e.printStackTrace(new PrintWriter(trace));
      return JsonNodeFactory.instance.objectNode().put("error", trace.toString()).toString();
    }
  }
}
