package io.tidewater.jobs.view.query;

import io.tidewater.jobs.view.query.plan.PlanTerm;
import io.tidewater.jobs.view.query.runtime.ExactAggregate;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.inference.TypeInference;
import org.apache.flink.table.types.logical.LogicalTypeFamily;

/** Has a query call an {@link ExactAggregate} wherever it adds up floating-point numbers. */
final class ExactSums {
  static final String PROBE = "TIDEWATER_TYPE_OF";

  private ExactSums() {}

  static boolean drifts(PlanTerm call) {
    return ExactAggregate.Statistic.named(call.function()).isPresent()
        && call.type().is(LogicalTypeFamily.APPROXIMATE_NUMERIC);
  }

  /** Takes what validates a query, in which {@link #PROBE} is to be the given function. */
  static QueryText substitute(QueryText text, BiConsumer<String, ScalarFunction> validation) {
    Map<Integer, String> probing = new HashMap<>();
    Map<Integer, String> exact = new HashMap<>();
    List<Integer> calls =
        IntStream.range(0, text.size())
            .filter(
                i ->
                    text.isCall(i)
                        && ExactAggregate.Statistic.named(text.at(i).upperName()).isPresent())
            .boxed()
            .toList();
    calls.forEach(call -> wrapArgument(text, call, PROBE + "(" + call + ", ", ")", probing));
    TypeProbe probe = new TypeProbe();
    validation.accept(text.replacing(probing), probe);
    for (int call : probe.floating) {
      exact.put(call, ExactAggregate.Statistic.valueOf(text.at(call).upperName()).exactName());
      wrapArgument(text, call, "CAST(", " AS DOUBLE)", exact);
    }
    return new QueryText(text.replacing(exact));
  }

  private static void wrapArgument(
      QueryText text, int call, String before, String after, Map<Integer, String> edits) {
    int opening = text.at(call + 2).is("DISTINCT", "ALL") ? call + 2 : call + 1;
    edits.put(opening, text.at(opening).text() + " " + before);
    edits.put(text.next(call + 1, ")"), after + ")");
  }

  /**
   * Learns from the validator which arguments are floating-point. It never runs, but Flink needs it
   * to be public.
   */
  public static final class TypeProbe extends ScalarFunction {
    private static final long serialVersionUID = 1L;

    private final transient Set<Integer> floating = new HashSet<>();

    public Object eval(Integer call, Object argument) {
      return argument;
    }

    @Override
    public TypeInference getTypeInference(DataTypeFactory types) {
      return TypeInference.newBuilder()
          .outputTypeStrategy(
              context -> {
                DataType type = context.getArgumentDataTypes().get(1);
                if (type.getLogicalType().is(LogicalTypeFamily.APPROXIMATE_NUMERIC)) {
                  context.getArgumentValue(0, Integer.class).ifPresent(floating::add);
                }
                return Optional.of(type);
              })
          .build();
    }
  }
}
