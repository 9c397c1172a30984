package io.tidewater.sinks;

import static io.tidewater.sinks.Orders.delete;
import static io.tidewater.sinks.Orders.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.sinks.internal.settings.SinkLayout;
import io.tidewater.sinks.internal.state.Batch;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.PartitionSpec;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Even versions are from one source, and odd ones from another. */
class SourceRuleTest {
  private record ByParity() implements SourceRule {
    @Override
    public List<String> columns() {
      return List.of();
    }

    @Override
    public Optional<String> objection(Version lower, Version higher) {
      long one = lower.number("version");
      long other = higher.number("version");
      return lower.effect() == Effect.ROW && (one + other) % 2 != 0
          ? Optional.of(other + " over " + one + ".")
          : Optional.empty();
    }
  }

  @TempDir Path scratch;
  private Rig rig;

  @BeforeEach
  void createTable() {
    rig =
        new Rig(
            Orders.SCHEMA,
            PartitionSpec.builderFor(Orders.SCHEMA).identity("key").build(),
            scratch);
  }

  @Test
  void aRowIsSafeFromAnotherSourceInItsBatchAndInLaterRuns() {
    assertRefused("3 over 2.", () -> commit(row(1, 2), row(1, 3), row(1, 4)));
    commit(row(1, -300), row(2, 11));
    assertRefused("3 over -300.", () -> commit(row(1, 3)));
    assertRefused("3 over -300.", () -> commit(delete(1, 3)));
    assertRefused("11 over 4.", () -> commit(row(2, 4)));
    assertRefused(
        "3 over -300.",
        () -> send(new Change.Patch(row(1, 3), Change.DECLARED_SCHEMA, List.of(), new byte[0])));
    assertThat(Orders.in(rig.table())).containsExactly("1@-300", "2@11");
  }

  @Test
  void aTombstoneKeepsNoOtherSourcesRowOut() {
    commit(delete(1, 10));
    assertRefused("10 over 5.", () -> commit(row(1, 5)));
  }

  @Test
  void aRowMayMoveInAnyOrderOfArrivalAndBeSentAgain() {
    commit(row(1, 2), row(2, 2));
    commit(row(1, 7), delete(1, 4), delete(2, 4));
    commit(row(2, 7), row(1, 2));
    assertThat(Orders.in(rig.table())).containsExactly("1@7", "2@7");
  }

  @Test
  void theCommitterChecksWhatTheWritersDidNotSee() {
    try (Rig.Job repair = start("repair")) {
      Batch pending = repair.cut(row(1, 3));
      commit(row(1, 2));
      assertRefused("3 over 2.", () -> repair.commit(pending));
    }
    try (Rig.Job repair = start("repair")) {
      Batch pending = repair.cut(row(2, 3));
      commit(delete(2, 4));
      assertRefused("4 over 3.", () -> repair.commit(pending));
    }
    try (Rig.Job repair = start("repair")) {
      Batch pending = repair.cut(row(3, 2));
      commit(delete(3, 4), row(3, 5));
      repair.commit(pending);
    }
    assertThat(Orders.in(rig.table())).containsExactly("1@2", "3@5");
  }

  @Test
  void aTruncateRemovesAndKeepsOutOnlyItsOwnRows() {
    commit(row(1, 2), row(2, 3));
    Change truncate = new Change.Truncate(GenericRowData.of(null, 10L));
    assertRefused("10 over 3.", () -> send(truncate));

    commit(delete(2, 5));
    send(truncate);
    assertThat(Orders.in(rig.table())).isEmpty();
    assertRefused("10 over 7.", () -> commit(row(3, 7)));
  }

  private void commit(RowData... rows) {
    try (Rig.Job job = start("live")) {
      job.commit(rows);
    }
  }

  private void send(Change change) {
    try (Rig.Job job = start("live")) {
      job.send(change).commit();
    }
  }

  private Rig.Job start(String job) {
    return rig.start(
        rig.layout(job).toBuilder()
            .guard(new SinkLayout.Guard(new SourceRuleAdapter(new ByParity()), List.of("key")))
            .build());
  }

  private static void assertRefused(String reason, ThrowingCallable work) {
    assertThatThrownBy(work)
        .isInstanceOf(TableConflictException.class)
        .hasMessageStartingWith(reason);
  }
}
