package io.tidewater.sinks.upkeep;

import io.tidewater.sinks.internal.erasure.BannedSubjects;
import io.tidewater.sinks.internal.erasure.SubjectSearch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;

/** Tells the snapshots of one table that hold a subject. It reads each file once. */
final class TaintedSnapshots {
  private final Table table;
  private final ErasureTraces traces;
  private final SubjectSearch rows;
  private final Map<String, Boolean> searched = new HashMap<>();

  TaintedSnapshots(Table table, BannedSubjects bans) {
    this.table = table;
    this.traces = new ErasureTraces(table, bans);
    this.rows = new SubjectSearch(table, bans);
  }

  /** In a row, even a deleted one, or in what the snapshot says of its files. */
  boolean holdsSubject(Snapshot snapshot) {
    try {
      boolean holds = traces.isInSnapshotItself(snapshot);
      // No shortcut, so that a preview meets every subject.
      for (ManifestFile manifest : snapshot.allManifests(table.io())) {
        holds |= isIn(manifest);
      }
      return holds;
    } catch (RuntimeException e) {
      if (table.io().newInputFile(snapshot.manifestListLocation()).exists()) {
        throw e;
      }
      // Another has expired it meanwhile.
      return false;
    }
  }

  private boolean isIn(ManifestFile manifest) {
    Boolean known = searched.get(manifest.path());
    if (known != null) {
      return known;
    }
    boolean holds = manifest.hasDeletedFiles() && isInRemovedFiles(manifest);
    try (ManifestReader<? extends ContentFile<?>> files =
        manifest.content() == ManifestContent.DATA
            ? ManifestFiles.read(manifest, table.io(), table.specs())
            : ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs())) {
      for (ContentFile<?> file : files) {
        holds |= searched.computeIfAbsent(file.location(), unused -> isIn(file));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    searched.put(manifest.path(), holds);
    return holds;
  }

  private boolean isIn(ContentFile<?> file) {
    if (!(file instanceof DataFile data)) {
      return traces.in(file.location()) == ErasureTraces.Finding.TAINTED;
    }
    try {
      return !rows.placesIn(data).isEmpty();
    } catch (RuntimeException e) {
      if (table.io().newInputFile(file.location()).exists()) {
        throw e;
      }
      // A committer deletes the tainted file of a try that did not land, but not its bounds.
      return true;
    }
  }

  /** A removed file's bounds stay in the manifest, and may be a subject that was cut short. */
  private boolean isInRemovedFiles(ManifestFile manifest) {
    return traces.isInRemovedEntries(manifest)
        || traces.removedFiles(manifest).stream()
            .anyMatch(
                location ->
                    searched.containsKey(location)
                        ? searched.get(location)
                        : traces.in(location) == ErasureTraces.Finding.TAINTED);
  }
}
