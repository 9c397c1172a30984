package io.tidewater.operators.internal.routing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.util.List;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.kafka.common.errors.SerializationException;
import org.junit.jupiter.api.Test;

class RouteStopTest {
  @Test
  void aFailureThatMayQuoteARecordIsOnlyNamed() {
    for (Exception cause :
        List.of(
            new NumberFormatException("For input string: ann@example.com"),
            new SerializationException("ann@example.com"),
            new IOException("ann@example.com"))) {
      RouteStop stop = RouteStop.of(new UncheckedIOException(new IOException(cause)));

      assertThat(stop.kind()).isEqualTo(RouteStop.Kind.PASSING);
      assertThat(stop.reason()).contains(cause.getClass().getSimpleName()).doesNotContain("ann@");
    }
  }

  @Test
  void anOutageAndADeliberateStopKeepTheirMessages() {
    assertThat(
            RouteStop.of(
                    new IOException(
                        "while writing ann@example.com",
                        new ConnectException("Connection refused")))
                .reason())
        .contains("Connection refused")
        .doesNotContain("ann@");
    assertThat(RouteStop.of(new SuppressRestartsException(new IllegalStateException("Fix it."))))
        .isEqualTo(new RouteStop(RouteStop.Kind.LASTING, "Fix it."));
  }
}
