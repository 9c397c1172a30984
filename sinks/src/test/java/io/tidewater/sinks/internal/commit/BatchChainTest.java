package io.tidewater.sinks.internal.commit;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.sinks.internal.state.BatchPart;
import io.tidewater.sinks.progress.Advance;
import io.tidewater.sinks.progress.Progress;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class BatchChainTest {
  @Test
  void aBatchNamesTheLastPartOfEveryWriterOfTheRunAlsoOfOneThatSatItOut() {
    var chain = new BatchChain("table", Progress.NONE, null);
    List.of(part("a", 2), part("a", 1), part("b", 1)).forEach(chain::add);
    var unused = chain.cut(0, null);
    String announced = chain.nextBatch().id();

    chain.add(part("b", 2));
    chain.add(BatchPart.of(Advance.NONE));
    Progress.LastBatch batch = chain.cut(0, null).progress().batch();

    assertThat(batch.writers()).isEqualTo(Map.of("a", 2L, "b", 2L));
    assertThat(batch.id()).isEqualTo(announced);
  }

  private static BatchPart part(String writer, long number) {
    return new BatchPart(
        writer, number, null, List.of("file"), List.of(), Map.of(), "", 0, Advance.NONE);
  }
}
