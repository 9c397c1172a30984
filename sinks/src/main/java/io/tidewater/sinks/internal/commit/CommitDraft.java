package io.tidewater.sinks.internal.commit;

import io.tidewater.sinks.internal.lineage.SinkTables;
import io.tidewater.sinks.internal.lineage.SnapshotMark;
import io.tidewater.sinks.internal.lineage.UndoneSequences;
import io.tidewater.sinks.internal.state.ManifestListHeader;
import io.tidewater.sinks.internal.state.PackedProgress;
import io.tidewater.sinks.internal.state.StoredProgress;
import io.tidewater.sinks.model.ViewDefinition;
import io.tidewater.sinks.progress.TableProgress;
import io.tidewater.sinks.progress.TopicPosition;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.encryption.EncryptionManager;
import org.apache.iceberg.encryption.PlaintextEncryptionManager;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/**
 * Changes to one exact version of a table, which reach the catalog together or not at all.
 *
 * <p>Iceberg's own transactions do two things that a sink cannot allow. After a conflict they apply
 * the changes again on the newer version, which nobody has settled against. And after a failure
 * they delete their manifests, though a client that retried may report a commit as failed that
 * landed.
 */
public final class CommitDraft implements TableOperations {
  private final TableOperations catalog;
  private final FileIO io;
  private final TableMetadata base;
  private final String name;
  private TableMetadata current;

  public CommitDraft(Table table, TableMetadata base) {
    this.catalog = SinkTables.operations(table);
    this.io = table.io();
    this.base = base;
    this.name = table.name();
    this.current = base;
  }

  /** A table whose commits change only this draft. */
  public Table table() {
    return new BaseTable(this, name, unused -> {});
  }

  /** Commits if the table is still at the base; else throws {@code CommitFailedException}. */
  public void publish() {
    publish(StagedOperations.Landing.HEAD);
  }

  /**
   * The same. Only a table that was loaded {@link StagedOperations#over} its branch has a choice.
   */
  public void publish(StagedOperations.Landing landing) {
    if (catalog instanceof StagedOperations staged) {
      staged.commit(base, current, landing);
    } else {
      catalog.commit(base, RestHeadCheck.addedTo(current, base, catalog));
    }
  }

  /** The base as the table's readers see it. */
  public TableMetadata realBase() {
    return catalog instanceof StagedOperations staged ? staged.realOf(base) : base;
  }

  /**
   * Commits the update as a snapshot that holds this progress, which the properties then repeat.
   */
  public void commit(SnapshotUpdate<?> update, StoredProgress progress) {
    PackedProgress packing = PackedProgress.of(progress.entries());
    packing.readable().forEach(update::set);
    // An encrypted manifest list cannot be written a second time.
    boolean isPlain = encryption() instanceof PlaintextEncryptionManager;
    if (!isPlain) {
      packing.pieces().forEach(update::set);
    }
    update.commit();
    Snapshot snapshot = current.currentSnapshot();
    if (isPlain && !packing.packed().isEmpty()) {
      ManifestListHeader.write(io, snapshot, packing.packed());
    }
    Map<String, String> entries = new TreeMap<>(packing.readable());
    entries.putAll(packing.pieces());
    entries.put(StoredProgress.SNAPSHOT, Long.toString(snapshot.snapshotId()));
    setProgress(entries);
  }

  /** A running writer must still be able to tell, after expiry, that its snapshot was undone. */
  public void rememberRollbacks() {
    String undone = UndoneSequences.in(current, base);
    if (!undone.equals(current.property(UndoneSequences.PROPERTY, ""))) {
      table().updateProperties().set(UndoneSequences.PROPERTY, undone).commit();
    }
  }

  /**
   * Makes the properties repeat the progress of the current snapshot, as after a rollback they do
   * not.
   */
  public void copyProgress() {
    setProgress(StoredProgress.asProperties(table(), current));
  }

  private void setProgress(Map<String, String> entries) {
    UpdateProperties update = table().updateProperties();
    current.properties().keySet().stream()
        .filter(key -> key.startsWith(StoredProgress.PREFIX) && !entries.containsKey(key))
        .forEach(update::remove);
    entries.forEach(update::set);
    update.commit();
  }

  /** The manifests and the list of the snapshot that the draft adds, if it adds one. */
  public List<String> ownMetadata() {
    Snapshot snapshot = current.currentSnapshot();
    if (snapshot == null || base.snapshot(snapshot.snapshotId()) != null) {
      return List.of();
    }
    return Stream.concat(
            snapshot.allManifests(io()).stream()
                .filter(manifest -> manifest.snapshotId() == snapshot.snapshotId())
                .map(ManifestFile::path),
            Stream.of(snapshot.manifestListLocation()))
        .toList();
  }

  /** Whether there is anything to publish. */
  public boolean hasChanges() {
    return !SnapshotMark.of(current.currentSnapshot())
            .equals(SnapshotMark.of(base.currentSnapshot()))
        || current.snapshots().size() != base.snapshots().size()
        || !current.refs().equals(base.refs())
        || !current.properties().equals(base.properties());
  }

  @Override
  public TableMetadata current() {
    return current;
  }

  @Override
  public TableMetadata refresh() {
    return current;
  }

  @Override
  public void commit(TableMetadata from, TableMetadata to) {
    current = to;
  }

  @Override
  public FileIO io() {
    return io;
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
  public long newSnapshotId() {
    return catalog.newSnapshotId();
  }

  /**
   * For a draft that moves {@code main} to this progress: gives a view its next definition, if that
   * has the rows of its rebuild. Readers then never see one query's rows in another's columns.
   */
  public void completeRebuild(StoredProgress progress) {
    TopicPosition steps = progress.of(TableProgress.LIVE).topics().get(ViewDefinition.STEPS);
    ViewDefinition.Next.in(current.properties())
        .filter(next -> steps != null && steps.epoch() >= next.generation())
        .ifPresent(next -> current = next.applyTo(current, progress.truncation().sequence()));
  }
}
