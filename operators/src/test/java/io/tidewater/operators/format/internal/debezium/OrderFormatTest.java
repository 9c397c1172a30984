package io.tidewater.operators.format.internal.debezium;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.format.internal.debezium.LogGeneration.Highest;
import io.tidewater.operators.format.internal.debezium.LogGeneration.Reach;
import java.util.BitSet;
import java.util.List;
import org.junit.jupiter.api.Test;

class OrderFormatTest {
  private static final String VERSION_1 =
      "a1.a2.a4.a0.1,1,3,41,,1,-7,a0.a9.a4.a0.1,BQ==,1,"
          + "12,a1.a2.a4.a0.1,1,"
          + "1,1000,a0.a2.a4.a0.1,2000,,,,a0.a2.a4.a0.1,2,5,60,-6,0";

  private static final PartitionOrder ORDER =
      new PartitionOrder(
          List.of(
              new LogOrder(
                  12,
                  List.of(
                      new LogGeneration(
                          1,
                          1000,
                          new Highest("a0.a2.a4.a0.1", 2000),
                          Highest.NONE,
                          "",
                          "a0.a2.a4.a0.1",
                          List.of(new Reach(5, 60), new Reach(-6, 0)))),
                  "a1.a2.a4.a0.1")),
          new PartitionOrder.Offset(3, 41),
          Decoded.NO_EVENT_TIME,
          true,
          -7,
          new LoneTombstones("a0.a9.a4.a0.1", BitSet.valueOf(new byte[] {5})));

  @Test
  void version1IsReadAndWritten() {
    assertThat(OrderFormat.read(VERSION_1)).isEqualTo(ORDER);
    assertThat(OrderFormat.write(ORDER)).isEqualTo(VERSION_1);
  }

  @Test
  void aLaterVersionIsRefused() {
    assertThatThrownBy(() -> OrderFormat.read("a0.1,2,")).hasMessageContaining("format version 2");
  }
}
