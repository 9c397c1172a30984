package io.tidewater.jobs.view.query;

import io.tidewater.jobs.view.query.plan.PlanTerm;
import io.tidewater.jobs.view.query.runtime.ExactAggregate;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.inference.TypeInference;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/**
 * Has a query call an {@link ExactAggregate} wherever it adds up floating-point numbers or squares,
 * and add up small integers as BIGINT. Flink's sum has its argument's type, and wraps around.
 */
final class ExactSums {
  static final String PROBE = "TIDEWATER_TYPE_OF";

  private ExactSums() {}

  static boolean drifts(PlanTerm call) {
    return ExactAggregate.Statistic.named(call.function()).isPresent()
        && call.type().is(LogicalTypeFamily.APPROXIMATE_NUMERIC);
  }

  /** Whether {@link #substitute} may have anything to change. */
  static boolean concern(QueryText text, Stream<PlanTerm> calls) {
    return calls.anyMatch(
            call -> drifts(call) || (call.function().equals("SUM") && isNarrow(call.type())))
        || text.first(i -> text.isCall(i) && isSpread(text.at(i))).isName();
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
    probe.arguments.forEach(
        (call, type) -> {
          QueryToken function = text.at(call);
          if (type.is(LogicalTypeFamily.APPROXIMATE_NUMERIC)
              || (isSpread(function) && type.is(LogicalTypeFamily.INTEGER_NUMERIC))) {
            exact.put(call, ExactAggregate.Statistic.valueOf(function.upperName()).exactName());
            wrapArgument(text, call, "CAST(", " AS DOUBLE)", exact);
          } else if (function.upperName().equals("SUM") && isNarrow(type)) {
            wrapArgument(text, call, "CAST(", " AS BIGINT)", exact);
          }
        });
    return new QueryText(text.replacing(exact));
  }

  private static boolean isSpread(QueryToken function) {
    return ExactAggregate.Statistic.named(function.upperName())
        .filter(
            each -> each != ExactAggregate.Statistic.SUM && each != ExactAggregate.Statistic.AVG)
        .isPresent();
  }

  private static boolean isNarrow(LogicalType type) {
    return type.isAnyOf(LogicalTypeRoot.TINYINT, LogicalTypeRoot.SMALLINT, LogicalTypeRoot.INTEGER);
  }

  private static void wrapArgument(
      QueryText text, int call, String before, String after, Map<Integer, String> edits) {
    int opening = text.at(call + 2).is("DISTINCT", "ALL") ? call + 2 : call + 1;
    edits.put(opening, text.at(opening).text() + " " + before);
    edits.put(text.next(call + 1, ")"), after + ")");
  }

  /**
   * Learns from the validator the type of each call's argument. It never runs, but Flink needs it
   * to be public.
   */
  public static final class TypeProbe extends ScalarFunction {
    private static final long serialVersionUID = 1L;

    private final transient Map<Integer, LogicalType> arguments = new HashMap<>();

    public Object eval(Integer call, Object argument) {
      return argument;
    }

    @Override
    public TypeInference getTypeInference(DataTypeFactory types) {
      return TypeInference.newBuilder()
          .outputTypeStrategy(
              context -> {
                DataType type = context.getArgumentDataTypes().get(1);
                context
                    .getArgumentValue(0, Integer.class)
                    .ifPresent(call -> arguments.put(call, type.getLogicalType()));
                return Optional.of(type);
              })
          .build();
    }
  }
}
