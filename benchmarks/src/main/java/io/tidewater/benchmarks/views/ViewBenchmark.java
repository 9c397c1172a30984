package io.tidewater.benchmarks.views;

import io.tidewater.benchmarks.rig.ProcessStarter;
import java.util.Map;

/** Runs views over tables that it fills itself. It fails if a view differs from its oracle. */
public interface ViewBenchmark {
  String name();

  /** How many rows and changes its largest input gets. */
  int events();

  /** Returns its figures, in the order in which to show them. */
  Map<String, Double> run(ProcessStarter starter) throws Exception;
}
