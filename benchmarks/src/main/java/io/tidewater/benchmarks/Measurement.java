package io.tidewater.benchmarks;

import io.tidewater.benchmarks.rig.Spread;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** All that one benchmark measured. */
record Measurement(String name, int events, List<Result> results, Map<String, Double> figures) {
  List<String> contenders() {
    return results.stream().map(Result::contender).distinct().toList();
  }

  List<Result> of(String contender) {
    return results.stream().filter(result -> result.contender().equals(contender)).toList();
  }

  Spread spread(String contender, ToDoubleFunction<Result> measure) {
    return Spread.of(of(contender).stream().mapToDouble(measure).toArray());
  }
}
