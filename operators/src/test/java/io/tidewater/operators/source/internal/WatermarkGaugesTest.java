package io.tidewater.operators.source.internal;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.watermarks.TimeSummary;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.Metric;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.metrics.NoOpMetricRegistry;
import org.apache.flink.runtime.metrics.groups.AbstractMetricGroup;
import org.apache.flink.runtime.metrics.groups.InternalSplitEnumeratorMetricGroup;
import org.apache.flink.runtime.metrics.groups.JobManagerMetricGroup;
import org.junit.jupiter.api.Test;

class WatermarkGaugesTest {
  private final Map<String, Gauge<?>> reported = new HashMap<>();

  @Test
  void theEnumeratorAfterAGlobalFailoverShowsItsOwnValues() {
    MetricGroup coordinator =
        JobManagerMetricGroup.createJobManagerMetricGroup(new Registry(), "host");
    gauges(coordinator, "orders-0").close();
    assertThat(reported).isEmpty();

    WatermarkGauges next = gauges(coordinator, "orders-0", "orders-1");
    assertThat(reported)
        .extractingByKey("idlePartitions")
        .extracting(gauge -> (Object) gauge.getValue())
        .isEqualTo(2);
    next.close();
  }

  private static WatermarkGauges gauges(MetricGroup coordinator, String... idle) {
    return new WatermarkGauges(
        new InternalSplitEnumeratorMetricGroup(coordinator),
        () -> new TimeSummary(null, List.of(idle), ""));
  }

  @SuppressWarnings("rawtypes") // As in the class that it extends.
  private final class Registry extends NoOpMetricRegistry {
    @Override
    public void register(Metric metric, String name, AbstractMetricGroup group) {
      reported.put(name, (Gauge<?>) metric);
    }

    @Override
    public void unregister(Metric metric, String name, AbstractMetricGroup group) {
      reported.remove(name);
    }
  }
}
