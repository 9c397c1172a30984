package io.tidewater.benchmarks.views;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.Snapshot;

/**
 * The changelog of {@code view-pace}, which is all written before any contender starts.
 *
 * @param folder has the catalog, and Paimon's copies of the tables
 * @param ofOrders an empty snapshot, and then one for each revision
 * @param ofCustomers an empty snapshot, and one with all rows
 */
record PaceInputs(
    Path folder, ShopTables shop, List<Snapshot> ofOrders, List<Snapshot> ofCustomers) {
  /** As {@code paimon-inputs.sql} has it. */
  static final int REVISIONS = 4;

  static PaceInputs write(Path folder, ShopTables shop, int orders) throws IOException {
    List<Snapshot> ofCustomers = List.of(empty(shop.customers), shop.commitCustomers());
    List<Snapshot> ofOrders = new ArrayList<>(List.of(empty(shop.orders)));
    for (int revision = 1; revision <= REVISIONS; revision++) {
      for (int order = 0; order < orders; order++) {
        shop.putOrder(order, revision);
      }
      ofOrders.add(shop.orders.commit());
    }
    for (int revision = 1; revision <= REVISIONS; revision++) {
      shop.orders
          .table()
          .manageSnapshots()
          .createTag("revision-" + revision, ofOrders.get(revision).snapshotId())
          .commit();
    }
    return new PaceInputs(folder, shop, ofOrders, ofCustomers);
  }

  /** Makes the tables' current snapshots those of this revision. At 0 they are empty. */
  void show(int revision) {
    if (revision <= 1) {
      show(shop.customers, ofCustomers.get(revision));
    }
    show(shop.orders, ofOrders.get(revision));
  }

  private static void show(InputTable input, Snapshot snapshot) {
    input.table().manageSnapshots().setCurrentSnapshot(snapshot.snapshotId()).commit();
  }

  private static Snapshot empty(InputTable input) {
    input.table().newAppend().commit();
    return input.table().currentSnapshot();
  }
}
