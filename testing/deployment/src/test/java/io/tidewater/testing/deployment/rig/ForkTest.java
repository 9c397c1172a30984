package io.tidewater.testing.deployment.rig;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ForkTest {
  /** Without it, JVMs that run side by side hand out the same ports. */
  @Test
  void theJvmKnowsItsNumber() {
    assertThat(Integer.getInteger("fork")).isPositive();
  }
}
