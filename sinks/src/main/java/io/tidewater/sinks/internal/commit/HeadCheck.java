package io.tidewater.sinks.internal.commit;

import static org.apache.iceberg.SnapshotRef.MAIN_BRANCH;

import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.rest.RESTCatalog;

/**
 * Other catalogs swap a table's whole metadata, and fail if any of it has changed. A REST catalog
 * takes a list of changes, and checks the current snapshot only if the list sets it. An expiry that
 * crossed a rollback could then remove the current snapshot, and leave the table empty.
 */
final class HeadCheck {
  private HeadCheck() {}

  /** The same changes, in a form that the catalog takes only on the base's snapshot. */
  static TableMetadata addedTo(TableMetadata changed, TableMetadata base, TableOperations catalog) {
    SnapshotRef head = base.ref(MAIN_BRANCH);
    if (head == null || !isRest(catalog) || setsHead(changed)) {
      return changed;
    }
    // Setting it to what it is changes nothing, so a builder would leave that out.
    TableMetadata headless =
        TableMetadata.buildFrom(base).removeRef(MAIN_BRANCH).discardChanges().build();
    TableMetadata.Builder checked = TableMetadata.buildFrom(headless).setRef(MAIN_BRANCH, head);
    changed.changes().forEach(change -> change.applyTo(checked));
    return checked.build();
  }

  private static boolean setsHead(TableMetadata changed) {
    return changed.changes().stream()
        .anyMatch(
            change ->
                change instanceof MetadataUpdate.SetSnapshotRef set
                    && set.name().equals(MAIN_BRANCH));
  }

  // The class itself is not public.
  private static boolean isRest(TableOperations catalog) {
    return catalog.getClass().getPackageName().equals(RESTCatalog.class.getPackageName());
  }
}
