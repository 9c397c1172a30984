package io.tidewater.jobs.savepoint;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.sinks.TableConflictException;
import org.junit.jupiter.api.Test;

class StateLabelTest {
  @Test
  void stateOfAnotherTableIsRefusedWithTheOptionThatChanged() {
    StateLabel state = upsertInto(new TableId("shop.orders", "1"));
    StateLabel job = upsertInto(new TableId("shop.other", "2"));

    assertThatThrownBy(() -> job.requireToFit(state))
        .isInstanceOf(TableConflictException.class)
        .hasMessageContaining("table.name was shop.orders, and is now shop.other")
        .hasMessageContaining("a second pipeline with the same name, change this one's name");
  }

  private static StateLabel upsertInto(TableId table) {
    return new StateLabel("live", "upsert", table, table, "orders.late", false, "", 128, "");
  }
}
