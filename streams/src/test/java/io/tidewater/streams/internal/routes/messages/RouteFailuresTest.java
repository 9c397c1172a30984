package io.tidewater.streams.internal.routes.messages;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.operators.internal.routing.RouteStop;
import io.tidewater.sinks.TableConflictException;
import java.nio.file.NoSuchFileException;
import org.junit.jupiter.api.Test;

class RouteFailuresTest {
  @Test
  void aConflictLastsUnlessAnErasureHasRemovedAPendingFile() {
    var conflict = new TableConflictException("Stopped writing table t");
    assertThat(RouteFailures.stopOf("t", conflict).kind()).isEqualTo(RouteStop.Kind.LASTING);

    conflict.addSuppressed(new NoSuchFileException("data.parquet"));
    assertThat(RouteFailures.stopOf("t", conflict).kind()).isEqualTo(RouteStop.Kind.PASSING);
  }
}
