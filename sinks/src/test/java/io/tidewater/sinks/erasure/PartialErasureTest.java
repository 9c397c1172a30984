package io.tidewater.sinks.erasure;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.sinks.Change;
import io.tidewater.sinks.DirectSink;
import io.tidewater.sinks.PartCommitter;
import io.tidewater.sinks.PartWriter;
import io.tidewater.sinks.SinkTasks;
import io.tidewater.sinks.TableSink;
import io.tidewater.sinks.TableSinkBuilder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Erasure from a table whose events need not name their subject. */
class PartialErasureTest {
  private static final long ERASED = 7;

  @TempDir Path root;
  private Shop shop;

  @BeforeEach
  void open() {
    shop = new Shop(root);
  }

  @AfterEach
  void close() {
    shop.close();
  }

  @Test
  void anEventThatDoesNotSayWhoseItIsStaysOutOfAnErasedRow() throws IOException {
    try (DirectSink sink = sink().openDirect()) {
      commit(sink, named(1, 1, ERASED), named(2, 1, ERASED), named(3, 1, ERASED), named(4, 1, 8));
      shop.erase(ERASED);

      commit(
          sink,
          unnamed(1, 2),
          named(2, 2, 8),
          new Change.Delete(Shop.row(3, 2, null, null)),
          unnamed(3, 3),
          unnamed(4, 2));
      commit(sink, unnamed(2, 3));
    }
    assertThat(shop.rows())
        .containsExactlyInAnyOrder("2@3 8 {\"n\":3}", "3@3 null {\"n\":3}", "4@2 8 {\"n\":2}");
  }

  @Tag("slow")
  @Test
  void theEventThatNamesTheSubjectTakesItsValuesAwayInEitherOrder() throws IOException {
    shop.erase(ERASED);
    try (DirectSink sink = sink().openDirect()) {
      commit(sink, unnamed(1, 5), named(2, 3, ERASED), unnamed(3, 1), named(3, 5, 8));
      commit(sink, named(1, 3, ERASED), unnamed(2, 5), named(3, 3, ERASED));
    }
    assertThat(shop.rows()).containsExactly("3@5 8 null");
  }

  @Test
  void aRowThatIsBannedButNotYetRemovedGivesNothingToTheNextOwner() throws IOException {
    try (DirectSink sink = sink().openDirect()) {
      commit(sink, named(1, 1, ERASED), unnamed(1, 2));
      shop.erasure(Shop.ORDERS, List.of(ERASED)).ban();
      commit(sink, named(1, 3, 8));
    }
    assertThat(shop.rows()).containsExactly("1@3 8 null");
  }

  @Test
  void theCommitterKeepsOutWhatRacedWithTheErasingEvent() throws IOException {
    shop.erase(ERASED);
    SinkTasks tasks = sink().tasks();
    try (PartWriter writer = tasks.openWriter(0, 1);
        PartCommitter committer = tasks.openCommitter();
        DirectSink repair = builder().progressName("repair").build().openDirect()) {
      writer.write(unnamed(1, 5));
      writer.write(unnamed(2, 5));
      PartCommitter.Parts parts = new PartCommitter.Parts();
      parts.add(writer.cut());
      commit(repair, named(1, 3, ERASED));
      committer.commit(parts, null);
    }
    assertThat(shop.rows()).containsExactly("2@5 null {\"n\":5}");
  }

  @Tag("slow")
  @Test
  void anIdleWriterEmptiesItsCache() throws IOException {
    try (PartWriter writer = sink().tasks().openWriter(0, 1)) {
      long empty = writer.indexBytes();
      writer.write(named(1, 1, ERASED));
      writer.cut();
      long withRow = writer.indexBytes();
      shop.erasure(Shop.ORDERS, List.of(ERASED)).ban();

      writer.rest();

      // Only the index's entry is left.
      assertThat(withRow - empty).isGreaterThan(1000);
      assertThat(writer.indexBytes() - empty).isLessThan(100);
    }
  }

  private TableSinkBuilder builder() {
    return shop.sink(Shop.ORDERS).key("key").orderBy("version").partial();
  }

  private TableSink sink() {
    return builder().build();
  }

  private static Change named(long key, long version, long customer) {
    return new Change.Upsert(Shop.row(key, version, customer, null));
  }

  private static Change unnamed(long key, long version) {
    return new Change.Partial(Shop.row(key, version, null, "{\"n\":" + version + "}"), List.of(2));
  }

  private static void commit(DirectSink sink, Change... changes) throws IOException {
    Stream.of(changes).forEach(sink::write);
    sink.commit();
  }
}
