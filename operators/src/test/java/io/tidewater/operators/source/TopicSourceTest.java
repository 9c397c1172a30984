package io.tidewater.operators.source;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TopicSourceTest {
  @Test
  void isNamedAfterItsTopics() {
    assertThat(TopicSource.nameOf(List.of("orders"))).isEqualTo("Read orders");
    assertThat(TopicSource.nameOf(List.of("orders", "refunds"))).isEqualTo("Read orders, refunds");
  }

  @Test
  void keepsItsNameShortEnoughForMetrics() {
    List<String> many = IntStream.range(0, 500).mapToObj(i -> "shop.orders-" + i).toList();
    assertThat(TopicSource.nameOf(many))
        .isEqualTo("Read shop.orders-0, shop.orders-1, shop.orders-2 and 497 more");
    assertThat("Source: " + TopicSource.nameOf(List.of("x".repeat(249), "y")))
        .endsWith("x... and 1 more")
        .hasSizeLessThanOrEqualTo(80);
  }
}
