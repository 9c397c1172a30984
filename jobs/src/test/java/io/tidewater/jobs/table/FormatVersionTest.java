package io.tidewater.jobs.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A table has format 3 only if its file, or one of its first columns, asks for it. */
class FormatVersionTest extends CatalogFixture {
  private static final String PLAIN = "columns: {id: int, at: timestamptz}";
  private static final String FINE =
      "columns: {id: int, at: timestamptz, seen: list<timestamp_ns>}";
  private static final String ON_THREE = "table: {name: shop.orders, format-version: 3}";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          timestamp | 2
          timestamp_ns | 3
          variant | 3
          list<struct<a:variant>> | 3
          map<string,struct<a:list<timestamptz_ns>>> | 3
          """)
  void aNewTableGetsTheLowestThatHoldsItsColumns(String type, int format) {
    TableSetup setup = plan("columns: {id: int, at: timestamptz, c: '%s'}".formatted(type));

    assertThat(setup.changes()).anyMatch(change -> change.contains("(format " + format));
    assertThat(TableUtil.formatVersion(setup.apply())).isEqualTo(format);
  }

  @Test
  void aLaterColumnIsRefusedUntilTheFileAsksForTheUpgrade() {
    plan(PLAIN).apply();

    assertThatThrownBy(plan(FINE)::apply)
        .isInstanceOf(TableMismatchException.class)
        .hasMessageContainingAll("seen", "table.format-version: 3");
    assertThat(TableUtil.formatVersion(catalog().loadTable(ORDERS))).isEqualTo(2);
    assertThat(TableUtil.formatVersion(plan(FINE, ON_THREE).apply())).isEqualTo(3);
  }

  @Test
  void aVariantNeverUpgradesATableByItself() {
    String columns = "columns: {id: int, at: timestamptz, body: 'map<string,variant>'}";
    plan(PLAIN).apply();

    assertThatThrownBy(plan(columns)::apply)
        .isInstanceOf(TableMismatchException.class)
        .hasMessageContainingAll("column body has a variant", "table.format-version: 3");
    assertThat(TableUtil.formatVersion(catalog().loadTable(ORDERS))).isEqualTo(2);

    assertThat(plan(columns, ON_THREE).apply().schema().findType("body.value").isVariantType())
        .isTrue();
    assertThat(plan(columns).changes()).isEmpty();
  }

  @Test
  void aTableOnThreeGoesOnUnchangedUnderAFileThatNamesNoFormat() {
    String before = metadata(plan(PLAIN, ON_THREE).apply());

    assertThat(plan(PLAIN).changes()).isEmpty();
    assertThat(plan(PLAIN).notes()).isEmpty();
    assertThat(metadata(plan(PLAIN).apply())).isEqualTo(before);
    assertThat(plan(FINE).apply().schema().findField("seen")).isNotNull();
  }

  @Test
  void takingTheOptionOutUpgradesNothing() {
    plan(PLAIN, "table: {name: shop.orders, format-version: 2}").apply();

    assertThat(TableUtil.formatVersion(plan(PLAIN).apply())).isEqualTo(2);
  }

  @Test
  void aRollupsResultsDoNotNeedWhatOnlyItsEventsHave() {
    Table results =
        plan(
                FINE,
                "job: rollup",
                "upsert:",
                "rollup: {window: {tumbling: 1h}, aggregates: {n: count(*)}}")
            .apply();

    assertThat(TableUtil.formatVersion(results)).isEqualTo(2);
    assertThat(
            TableUtil.formatVersion(
                catalog().loadTable(TableIdentifier.parse("shop.orders_events"))))
        .isEqualTo(3);
  }

  @Test
  void aHistoryThatIsMadeAgainHasTheFormatOfItsChanges() {
    plan(PLAIN, "job: history", "upsert:", "history: {key: id}", ON_THREE).apply();
    catalog().dropTable(ORDERS);

    Table history = plan(PLAIN, "job: history", "upsert:", "history: {key: id}").apply();

    assertThat(TableUtil.formatVersion(history)).isEqualTo(3);
  }

  private static String metadata(Table table) {
    return ((HasTableOperations) table).operations().current().metadataFileLocation();
  }
}
