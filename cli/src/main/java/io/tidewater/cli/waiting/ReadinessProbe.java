package io.tidewater.cli.waiting;

import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** Looks at a pipeline's tables for {@code wait}. */
public interface ReadinessProbe {
  /** How many of the tables to look at. */
  enum Extent {
    /** It may leave out those that were complete, as long as another is not. */
    PENDING,
    ALL
  }

  /**
   * Each table's readiness; none if there are no tables yet.
   *
   * @param patience for each answer of the catalog
   */
  List<TableReadiness> look(Duration patience, Extent extent)
      throws IOException, InterruptedException;
}
