package io.tidewater.sinks.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.sinks.catalog.Catalogs.OpenCatalog;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.inmemory.InMemoryCatalog;
import org.junit.jupiter.api.Test;

class SharedCatalogsTest {
  private static final Map<String, String> PROPERTIES = Map.of("name", "shared-catalogs-test");

  private final List<Catalog> closed = new ArrayList<>();

  @Test
  void theLastUserClosesItHoweverOftenAnotherCloses() {
    OpenCatalog one = open();
    OpenCatalog two = open();
    assertThat(two.catalog()).isSameAs(one.catalog());

    one.close();
    one.close();
    assertThat(closed).isEmpty();
    two.close();

    assertThat(closed).containsExactly(one.catalog());
    try (OpenCatalog next = open()) {
      assertThat(next.catalog()).isNotSameAs(one.catalog());
    }
  }

  @Test
  void oneThatHasFailedStaysOpenForItsUsersAndGetsNoMore() {
    OpenCatalog failed = open();
    failed.distrust();

    try (OpenCatalog fresh = open()) {
      assertThat(fresh.catalog()).isNotSameAs(failed.catalog());
      assertThat(closed).isEmpty();
      failed.distrust();
      failed.close();
      try (OpenCatalog third = open()) {
        assertThat(third.catalog()).isSameAs(fresh.catalog());
      }
    }
    assertThat(closed).hasSize(2);
  }

  @Test
  void aFailureToOpenLeavesNoUserBehind() {
    assertThatThrownBy(
            () ->
                SharedCatalogs.open(
                    PROPERTIES,
                    () -> {
                      throw new IllegalStateException("down");
                    }))
        .hasMessage("down");

    open().close();

    assertThat(closed).hasSize(1);
  }

  private OpenCatalog open() {
    return SharedCatalogs.open(
        PROPERTIES,
        () -> {
          Catalog catalog = new InMemoryCatalog();
          return new OpenCatalog(catalog, () -> closed.add(catalog), () -> {});
        });
  }
}
