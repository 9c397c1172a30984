package io.tidewater.sinks.internal.commit;

import static org.apache.iceberg.SnapshotRef.MAIN_BRANCH;

import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.rest.RESTCatalog;

/**
 * Other catalogs swap a table's whole metadata, and fail if any of it has changed. A REST catalog
 * takes a list of changes, and checks the current snapshot only if the list sets it. An expiry that
 * crossed a rollback could then remove the current snapshot, and leave the table empty.
 */
final class RestHeadCheck {
  private RestHeadCheck() {}

  /**
   * The same changes, in a form that the catalog takes only on the base's snapshot and staging
   * branch.
   */
  static TableMetadata addedTo(TableMetadata changed, TableMetadata base, TableOperations catalog) {
    List<String> unchecked =
        Stream.of(MAIN_BRANCH, StagedOperations.BRANCH)
            .filter(branch -> base.ref(branch) != null && !sets(branch, changed))
            .toList();
    if (unchecked.isEmpty() || !isRest(catalog)) {
      return changed;
    }
    // Setting one to what it is changes nothing, so a builder would leave that out.
    TableMetadata.Builder headless = TableMetadata.buildFrom(base);
    unchecked.forEach(headless::removeRef);
    TableMetadata.Builder checked = TableMetadata.buildFrom(headless.discardChanges().build());
    unchecked.forEach(branch -> checked.setRef(branch, base.ref(branch)));
    changed.changes().forEach(change -> change.applyTo(checked));
    return checked.build();
  }

  private static boolean sets(String branch, TableMetadata changed) {
    return changed.changes().stream()
        .anyMatch(
            change ->
                change instanceof MetadataUpdate.SetSnapshotRef set && set.name().equals(branch));
  }

  // The class itself is not public.
  static boolean isRest(TableOperations catalog) {
    return catalog.getClass().getPackageName().equals(RESTCatalog.class.getPackageName());
  }
}
