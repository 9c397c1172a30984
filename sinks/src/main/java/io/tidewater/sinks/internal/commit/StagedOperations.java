package io.tidewater.sinks.internal.commit;

import static org.apache.iceberg.SnapshotRef.MAIN_BRANCH;

import io.tidewater.sinks.internal.lineage.SinkTables;
import io.tidewater.sinks.internal.lineage.SnapshotMark;
import io.tidewater.sinks.internal.state.StoredProgress;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.encryption.EncryptionManager;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.jspecify.annotations.Nullable;

/**
 * A table as its writers see it. While commits wait on the staging branch, that branch stands in
 * for {@code main}, so writers and maintenance need not know of it. Otherwise it is the table.
 */
public final class StagedOperations implements TableOperations {
  /** It exists only while something is staged. */
  public static final String BRANCH = "tidewater_staging";

  /**
   * The table property with the snapshot of {@code main} that the branch goes on from; -1 for none.
   */
  public static final String BASE = "tidewater.staging.base.v1";

  /** What the real {@code main} is called meanwhile. As a branch it is safe from expiry. */
  private static final String PUBLISHED = "tidewater_published";

  /** Where a commit goes. */
  public enum Landing {
    /** To the branch if it exists, and else to {@code main}. */
    HEAD,
    BRANCH,
    /** To {@code main}, with all that the branch has. */
    MAIN
  }

  private record Seen(TableMetadata real, TableMetadata view) {}

  private final Table table;
  private final TableOperations catalog;
  private volatile @Nullable Seen seen;

  private StagedOperations(Table table) {
    this.table = table;
    this.catalog = SinkTables.operations(table);
  }

  public static Table over(Table table) {
    return SinkTables.operations(table) instanceof StagedOperations
        ? table
        : new BaseTable(new StagedOperations(table), table.name());
  }

  /** The table as its readers see it. */
  public static Table under(Table table) {
    return SinkTables.operations(table) instanceof StagedOperations staged ? staged.table : table;
  }

  public static boolean isStaged(TableMetadata real) {
    return real.ref(BRANCH) != null;
  }

  /** Whether another has moved {@code main} since the branch began. Publishing would undo that. */
  public static boolean hasDiverged(TableMetadata real) {
    return isStaged(real) && !idOfMain(real).equals(real.properties().get(BASE));
  }

  public static String idOfMain(TableMetadata real) {
    return Long.toString(SnapshotMark.of(real.currentSnapshot()).id());
  }

  @Override
  public TableMetadata current() {
    return viewOf(catalog.current());
  }

  @Override
  public TableMetadata refresh() {
    return viewOf(catalog.refresh());
  }

  @Override
  public void commit(TableMetadata base, TableMetadata changed) {
    if (isStaged(realOf(base))) {
      commit(base, changed, Landing.HEAD);
    } else {
      catalog.commit(base, changed);
    }
  }

  /** Commits if neither {@code main} nor the branch has moved. */
  void commit(TableMetadata base, TableMetadata changed, Landing landing) {
    TableMetadata real = realOf(base);
    TableMetadata next =
        isStaged(real) || landing == Landing.BRANCH ? redo(changed, real, landing) : changed;
    catalog.commit(real, RestHeadCheck.addedTo(next, real, catalog));
  }

  /** The catalog's metadata that a view was made of. */
  TableMetadata realOf(TableMetadata view) {
    Seen last = seen;
    if (last == null
        || !Objects.equals(last.view.metadataFileLocation(), view.metadataFileLocation())) {
      throw new CommitFailedException(
          "The table has changed since %s", view.metadataFileLocation());
    }
    return last.real;
  }

  private TableMetadata redo(TableMetadata changed, TableMetadata real, Landing landing) {
    TableMetadata.Builder next = TableMetadata.buildFrom(real);
    for (MetadataUpdate change : changed.changes()) {
      if (!movesEitherBranch(change)) {
        change.applyTo(next);
      }
    }
    long head = changed.currentSnapshot().snapshotId();
    if (landing == Landing.MAIN) {
      return next.setBranchSnapshot(head, MAIN_BRANCH)
          .removeRef(BRANCH)
          .removeProperties(Set.of(BASE))
          .build();
    }
    // The properties go on repeating the progress of main.
    next.removeProperties(StoredProgress.entriesIn(changed.properties()).keySet())
        .setProperties(StoredProgress.asProperties(table, real));
    if (!isStaged(real)) {
      next.setProperties(Map.of(BASE, idOfMain(real)));
    }
    return next.setRef(BRANCH, lasting(head)).build();
  }

  private static boolean movesEitherBranch(MetadataUpdate change) {
    String name =
        change instanceof MetadataUpdate.SetSnapshotRef set
            ? set.name()
            : change instanceof MetadataUpdate.RemoveSnapshotRef removal ? removal.name() : "";
    return name.equals(MAIN_BRANCH) || name.equals(PUBLISHED);
  }

  @SuppressWarnings("ReferenceEquality") // Iceberg tells by identity whether metadata has changed.
  private TableMetadata viewOf(TableMetadata real) {
    Seen last = seen;
    if (last == null || last.real != real) {
      last = new Seen(real, real != null && isStaged(real) ? swapped(real) : real);
      seen = last;
    }
    return last.view;
  }

  private static TableMetadata swapped(TableMetadata real) {
    TableMetadata.Builder view =
        TableMetadata.buildFrom(real)
            .withMetadataLocation(real.metadataFileLocation())
            .setBranchSnapshot(real.ref(BRANCH).snapshotId(), MAIN_BRANCH)
            .removeRef(BRANCH);
    if (real.currentSnapshot() != null) {
      view.setRef(PUBLISHED, lasting(real.currentSnapshot().snapshotId()));
    }
    return view.discardChanges().build();
  }

  private static SnapshotRef lasting(long snapshotId) {
    return SnapshotRef.branchBuilder(snapshotId).maxRefAgeMs(Long.MAX_VALUE).build();
  }

  @Override
  public FileIO io() {
    // The table's own may be one that renews its credentials.
    return table.io();
  }

  @Override
  public EncryptionManager encryption() {
    return catalog.encryption();
  }

  @Override
  public String metadataFileLocation(String fileName) {
    return catalog.metadataFileLocation(fileName);
  }

  @Override
  public LocationProvider locationProvider() {
    return catalog.locationProvider();
  }

  @Override
  public TableOperations temp(TableMetadata uncommitted) {
    return catalog.temp(uncommitted);
  }

  @Override
  public long newSnapshotId() {
    return catalog.newSnapshotId();
  }
}
