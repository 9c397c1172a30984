package io.tidewater.sinks.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MentionRuleTest {
  @ParameterizedTest
  @CsvSource({
    "customer_id, quantity,       c-5,  true",
    "customer_id, quantity,       5,    false",
    "customer_id, floor,          999,  true",
    "customer_id, '',             5.0,  true",
    "customer_id, account,        5,    true",
    "customer_id, friend,         5,    true",
    "customer_id, friendIDs,      5,    true",
    "customer_id, CUSTOMERS,      5,    true",
    "buyer.no,    former-buyer,   5,    true",
    "customer_id, customer_count, 5,    false",
    "customer_id, total_cents,    4711, false",
    "customer_id, price_setter,   4711, true",
    "shoe_size,   oldSize,        44,   true"
  })
  void onlyAMeasureIsNoMention(String column, String field, String text, boolean isMention) {
    assertThat(new MentionRule(List.of(column)).holds(field, text)).isEqualTo(isMention);
  }
}
