package io.tidewater.jobs.table;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.sinks.model.TableColumns;
import io.tidewater.sinks.model.ViewDefinition;
import io.tidewater.streams.internal.table.KeyAndOrder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;

/** Whether an existing table fits a pipeline, and what it must gain to be written. */
final class Adoption {
  static final String EQUALITY_DELETES =
      "the table holds equality deletes; stop whatever writes them, and run `tidewater maintain --once` to rewrite them away";

  private final WantedTable wanted;
  private final Table table;
  private final Redefinition redefinition;
  private final Schema known;
  private final SchemaFit fit;
  private final LayoutChange layout;

  Adoption(WantedTable wanted, Table table) {
    this(wanted, table, Redefinition.REFUSED);
  }

  Adoption(WantedTable wanted, Table table, Redefinition redefinition) {
    this.redefinition = redefinition;
    this.wanted = wanted;
    this.table = table;
    this.known = TableColumns.of(table, wanted.schema()).known();
    boolean evolves = wanted.contents().evolves(table, redefinition);
    Predicate<String> isAddable =
        wanted.contents().gainsColumns(table) ? name -> true : wanted.added()::contains;
    this.fit =
        new SchemaFit(
            wanted.schema(),
            known,
            table.schema(),
            new SchemaFit.Leeway(
                name -> evolves || (isAddable.test(name) && known.asStruct().field(name) == null),
                wanted.fixed()::contains));
    this.layout = new LayoutChange(wanted.settings(), table, known);
  }

  List<String> differences() {
    List<String> differences = new ArrayList<>(misfits());
    if (hasEqualityDeletes(table)) {
      differences.add(EQUALITY_DELETES);
    }
    return List.copyOf(differences);
  }

  /** The differences that upkeep cannot remove. */
  List<String> misfits() {
    if (ViewDefinition.in(table.properties()).isPresent()) {
      return List.of(
          "the table is the view of pipeline %s, which alone writes it; choose another table.name, or write to one of the view's inputs"
              .formatted(table.properties().get(ViewDefinition.PIPELINE)));
    }
    Optional<String> other = wanted.contents().otherContents(table);
    if (other.isPresent()) {
      return List.of(other.get());
    }
    List<String> differences =
        new ArrayList<>(wanted.contents().differences(table, fit, redefinition));
    int version = TableUtil.formatVersion(table);
    if (version != 2 && version != 3) {
      differences.add("the table has format version " + version + "; Tidewater writes 2 and 3");
    }
    differences.addAll(fit.differences());
    if (layout.formatVersion() == 2) {
      fit.additionsBeyond(2).forEach(column -> differences.add(needsUpgrade(column)));
    }
    for (NestedField stored : known.columns()) {
      if (stored.isRequired() && wanted.nullable().contains(stored.name())) {
        differences.add(
            "column "
                + stored.name()
                + " is required in the table, but "
                + wanted.contents().whyOptional());
      }
    }
    differences.addAll(keyDifferences());
    differences.addAll(RecordedTokens.differences(wanted, table));
    for (PartitionField field : table.spec().fields()) {
      String source = known.findColumnName(field.sourceId());
      if (!LayoutChange.isRecorded(table)
          && !field.transform().isVoid()
          && wanted.schema().findField(source) == null) {
        differences.add("the table is partitioned by column " + source + ", which the file lacks");
      }
    }
    return differences.stream().distinct().toList();
  }

  List<String> notes() {
    return layout.notes();
  }

  // A property's value is left out, as it may have come from the environment.
  List<String> changes() {
    return Stream.of(
            fit.changes(),
            layout.changes(),
            changed(wanted.properties(table.properties())).keySet().stream()
                .map(name -> "set table property " + name)
                .toList())
        .flatMap(List::stream)
        .toList();
  }

  /**
   * Makes the changes, all in one commit.
   *
   * @throws CommitFailedException if the table has changed and must be checked again
   */
  void commit() {
    if (changes().isEmpty() && changed(records(table)).isEmpty()) {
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
    try {
      layout.upgrade(transaction);
      fit.applyTo(transaction);
      layout.rearrange(transaction, TableColumns.of(transaction.table(), wanted.schema()).known());
    } catch (IllegalArgumentException | IllegalStateException | ValidationException refused) {
      throw new TableMismatchException(
          wanted.settings().name(), List.of("Iceberg refuses the change: " + refused.getMessage()));
    }
    UpdateProperties update = transaction.updateProperties();
    changed(wanted.properties(table.properties())).forEach(update::set);
    records(transaction.table()).forEach(update::set);
    update.commit();
    transaction.commitTransaction();
    table.refresh();
  }

  /**
   * Stages the file's properties and an edited sort order, and says what they change. Columns, key
   * and partitioning are left to a run.
   */
  List<String> stageSettings(Transaction transaction) {
    List<String> changes = new ArrayList<>(layout.sortOnly(transaction, known));
    changes.addAll(stageProperties(wanted.settings(), transaction));
    return changes;
  }

  /** The same, for the properties alone. */
  static List<String> stageProperties(Pipeline.Table settings, Transaction transaction) {
    Table table = transaction.table();
    List<String> changes = new ArrayList<>();
    Map<String, String> properties =
        new TreeMap<>(
            ColumnProperties.keep(
                settings.properties(),
                column -> !column.isEmpty() && table.schema().findField(column) != null));
    properties.entrySet().removeAll(table.properties().entrySet());
    if (!properties.isEmpty()) {
      UpdateProperties update = transaction.updateProperties();
      properties.forEach(update::set);
      update.commit();
      properties.keySet().forEach(name -> changes.add("set table property " + name));
    }
    return changes;
  }

  private String needsUpgrade(NestedField column) {
    boolean hasVariant = TypeUtil.find(column.type(), Type::isVariantType) != null;
    return "column %s has %s, which the table's format 2 lacks; %s, or upgrade the table for good with %s"
        .formatted(
            column.name(),
            hasVariant ? "a variant" : "a nanosecond type",
            hasVariant ? "remove the column" : "use a type without _ns",
            wanted.settings().formatVersion() == null
                ? "table.format-version: 3"
                : "another engine");
  }

  private List<String> keyDifferences() {
    List<String> recorded =
        KeyAndOrder.differences(table.properties(), "the pipeline", wanted.key(), wanted.orderBy())
            .stream()
            .map(difference -> difference + "; undo that change, or choose a new table.name")
            .toList();
    List<String> key = wanted.key();
    Set<String> identifiers = known.identifierFieldNames();
    if (!recorded.isEmpty()
        || identifiers.isEmpty()
        || identifiers.equals(wanted.schema().identifierFieldNames())) {
      return recorded;
    }
    return List.of(wanted.contents().otherIdentifiers(identifiers, key));
  }

  /** What the table remembers of the file, beside the properties that the file sets. */
  private Map<String, String> records(Table changed) {
    Map<String, String> records = new HashMap<>(layout.record());
    records.putAll(TableColumns.of(changed, wanted.schema()).nameProperties());
    return records;
  }

  private Map<String, String> changed(Map<String, String> properties) {
    Map<String, String> changed = new TreeMap<>(properties);
    changed.entrySet().removeAll(table.properties().entrySet());
    return changed;
  }

  // The totals in a snapshot's summary are optional, so the manifests are read.
  static boolean hasEqualityDeletes(Table table) {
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
