package io.tidewater.jobs.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class CompletedRequestsTest {
  private static final TableIdentifier ORDERS = TableIdentifier.of("shop", "orders");
  private static final Instant NOW = Instant.parse("2026-03-02T10:00:00Z");

  private final InMemoryCatalog catalog = new InMemoryCatalog();

  @BeforeEach
  void createTable() {
    catalog.initialize("tests", Map.of());
    catalog.createNamespace(Namespace.of("shop"));
    catalog.createTable(
        ORDERS, new Schema(Types.NestedField.required(1, "id", Types.StringType.get())));
  }

  @AfterEach
  void close() throws IOException {
    catalog.close();
  }

  @Test
  void aRequestOutlivesARollbackAndExpiry() {
    Table table = catalog.loadTable(ORDERS);
    table.newAppend().commit();
    long before = table.currentSnapshot().snapshotId();
    table.newAppend().commit();
    of("backfill").add("1", "shop.old", NOW);

    table.manageSnapshots().rollbackTo(before).commit();
    table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();

    assertThat(of("backfill").find("1", "shop.old")).contains(NOW);
    assertThat(of("backfill").find("2", "shop.old")).isEmpty();
    assertThat(of("restate").find("1", "shop.old")).isEmpty();
  }

  @Test
  void theNewestAreKeptInShortProperties() {
    String id = "a long id ".repeat(1000);
    of("erase").add(id, id, NOW);
    for (int number = 0; number <= CompletedRequests.KEPT; number++) {
      of("replay").add(id + number, "", NOW.plusSeconds(number));
    }

    assertThat(of("replay").find(id + 0, "")).isEmpty();
    assertThat(of("replay").find(id + 1, "")).contains(NOW.plusSeconds(1));
    assertThat(of("erase").find(id, id)).contains(NOW);
    assertThat(catalog.loadTable(ORDERS).properties().entrySet())
        .filteredOn(property -> property.getKey().startsWith("tidewater.request.v1."))
        .hasSize(CompletedRequests.KEPT + 1)
        .allMatch(property -> property.toString().length() < 128);
  }

  @Test
  void anErasuresIdDoesNotPassForOtherSubjects() {
    String erased = ClusterEraseCommand.tokenOf("id", List.of("ann", "bo"), "pepper");
    of("erase").add("1", erased, NOW);

    assertThat(
            of("erase")
                .find("1", ClusterEraseCommand.tokenOf("id", List.of("bo", "ann"), "pepper")))
        .contains(NOW);
    for (String other :
        List.of(
            ClusterEraseCommand.tokenOf("id", List.of("ann", "bo", "cy"), "pepper"),
            ClusterEraseCommand.tokenOf("id", List.of("ann,bo"), "pepper"),
            ClusterEraseCommand.tokenOf("name", List.of("ann", "bo"), "pepper"),
            ClusterEraseCommand.tokenOf("id", List.of("ann", "bo"), "a guess"))) {
      assertThatThrownBy(() -> of("erase").find("1", other))
          .hasMessageContainingAll("Nothing was done", "erase.nonce");
    }
  }

  private CompletedRequests of(String job) {
    return new CompletedRequests(catalog.loadTable(ORDERS), job);
  }
}
