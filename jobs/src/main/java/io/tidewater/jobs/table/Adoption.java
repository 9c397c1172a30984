package io.tidewater.jobs.table;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/** Whether an existing table fits a pipeline, and what it must gain to be written. */
final class Adoption {
  private final WantedTable wanted;
  private final Table table;

  Adoption(WantedTable wanted, Table table) {
    this.wanted = wanted;
    this.table = table;
  }

  List<String> differences() {
    // Another rollup explains whatever else differs.
    Optional<String> otherRollup = RecordedRollup.difference(wanted.rollup(), table.properties());
    if (otherRollup.isPresent()) {
      return List.of(otherRollup.get());
    }
    List<String> differences = new ArrayList<>();
    int version = TableUtil.formatVersion(table);
    if (version != 2 && version != 3) {
      differences.add("the table has format version " + version + "; Tidewater writes 2 and 3");
    }
    differences.addAll(SchemaFit.differences(wanted, table.schema()));
    differences.addAll(keyDifferences());
    for (PartitionField field : table.spec().fields()) {
      String source = table.schema().findColumnName(field.sourceId());
      if (!field.transform().isVoid() && wanted.schema().findField(source) == null) {
        differences.add("the table is partitioned by column " + source + ", which the file lacks");
      }
    }
    if (hasEqualityDeletes()) {
      differences.add("the table holds equality deletes; compact it until none are left");
    }
    return differences.stream().distinct().toList();
  }

  List<String> notes() {
    return Layout.of(table).disagreements(Layout.of(wanted.settings()));
  }

  // A property's value is left out, as it may have come from the environment.
  List<String> changes() {
    return Stream.concat(
            missingColumns().stream()
                .map(field -> "add column " + field.name() + " (" + field.type() + ")"),
            changedProperties().keySet().stream().map(name -> "set table property " + name))
        .toList();
  }

  /**
   * Makes the changes, all in one commit.
   *
   * @throws CommitFailedException if the table has changed and must be checked again
   */
  void commit() {
    List<NestedField> columns = missingColumns();
    Map<String, String> properties = changedProperties();
    if (columns.isEmpty() && properties.isEmpty()) {
      return;
    }
    int checkedSchema = table.schema().schemaId();
    Map<String, String> checkedProperties = table.properties();
    // A transaction starts from the newest metadata, which may not be what was checked.
    Transaction transaction = table.newTransaction();
    if (transaction.table().schema().schemaId() != checkedSchema
        || !transaction.table().properties().equals(checkedProperties)) {
      throw new CommitFailedException("Table %s changed while it was being adopted", table.name());
    }
    if (!columns.isEmpty()) {
      UpdateSchema update = transaction.updateSchema();
      columns.forEach(field -> update.addColumn(field.name(), field.type()));
      update.commit();
    }
    if (!properties.isEmpty()) {
      UpdateProperties update = transaction.updateProperties();
      properties.forEach(update::set);
      update.commit();
    }
    transaction.commitTransaction();
    table.refresh();
  }

  private List<String> keyDifferences() {
    List<String> recorded = RecordedKey.differences(wanted, table.properties());
    List<String> key = wanted.key();
    Set<String> identifiers = table.schema().identifierFieldNames();
    if (!recorded.isEmpty()
        || identifiers.isEmpty()
        || identifiers.equals(wanted.schema().identifierFieldNames())) {
      return recorded;
    }
    if (wanted.rollup() != null) {
      return List.of("the table has identifier fields, but a rollup's table has none");
    }
    return List.of(
        "the table's identifier fields are "
            + identifiers.stream().sorted().toList()
            + (key.isEmpty() ? ", but the pipeline has no key" : ", but the key is " + key));
  }

  private List<NestedField> missingColumns() {
    Types.StructType stored = table.schema().asStruct();
    return wanted.schema().columns().stream()
        .filter(
            field -> wanted.added().contains(field.name()) && stored.field(field.name()) == null)
        .toList();
  }

  private Map<String, String> changedProperties() {
    Map<String, String> changed = new TreeMap<>(wanted.properties());
    changed.entrySet().removeAll(table.properties().entrySet());
    return changed;
  }

  // The totals in a snapshot's summary are optional, so the manifests are read.
  private boolean hasEqualityDeletes() {
    Snapshot snapshot = table.currentSnapshot();
    if (snapshot == null) {
      return false;
    }
    for (ManifestFile manifest : snapshot.deleteManifests(table.io())) {
      try (ManifestReader<DeleteFile> files =
          ManifestFiles.readDeleteManifest(manifest, table.io(), table.specs())) {
        for (DeleteFile file : files) {
          if (file.content() == FileContent.EQUALITY_DELETES) {
            return true;
          }
        }
      } catch (IOException e) {
        throw new UncheckedIOException("Could not read manifest " + manifest.path(), e);
      }
    }
    return false;
  }
}
