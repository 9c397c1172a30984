package io.tidewater.sinks.progress;

import java.util.ServiceLoader;
import org.apache.iceberg.Table;

/** Reads progress from a table. */
public final class TableProgress {

  /** The name under which a sink keeps its progress unless it is given another. */
  public static final String LIVE = "live";

  private static final ProgressStore STORE =
      ServiceLoader.load(ProgressStore.class, ProgressStore.class.getClassLoader())
          .findFirst()
          .orElseThrow(
              () ->
                  new IllegalStateException("The jar lacks META-INF/services of tidewater-sinks"));

  private TableProgress() {}

  /**
   * The progress of one job as of the table's current snapshot, without refreshing the table;
   * {@link Progress#NONE} if the job has committed nothing.
   *
   * @throws io.tidewater.sinks.TableConflictException if a later release wrote the progress, or the
   *     table was rolled back to a snapshot whose progress has expired
   */
  public static Progress of(Table table, String job) {
    return STORE.read(table, job);
  }

  /**
   * Makes a commit that changes no row, after which a killed job's last commit can no longer land,
   * and refreshes the table. A source calls this before it reads the progress to resume from.
   */
  public static void fence(Table table) {
    STORE.fence(table);
  }
}
