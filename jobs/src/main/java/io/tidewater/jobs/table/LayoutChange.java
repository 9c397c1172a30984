package io.tidewater.jobs.table;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.sinks.model.ViewDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.ReplaceSortOrder;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.UpdatePartitionSpec;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.transforms.Transforms;

/**
 * Carries an edit of the file's format version, partitioning or sort order over to the table. The
 * table records what the file last said, so that what another engine changes is not changed back.
 */
final class LayoutChange {
  private static final List<String> PROPERTIES =
      List.of(
          "tidewater.file.format-version", "tidewater.file.partition-by", "tidewater.file.sort-by");
  private static final int FORMAT = 0;
  private static final int PARTITIONING = 1;
  private static final int SORTING = 2;

  private final Pipeline.Table settings;
  private final List<String> inFile;
  private final List<String> inTable;
  private final int formatVersion;
  private final Set<Integer> edited = new TreeSet<>();

  LayoutChange(Pipeline.Table settings, Table table, Schema known) {
    this.settings = settings;
    int stored = TableUtil.formatVersion(table);
    TableLayout ofFile = TableLayout.of(settings, stored);
    this.inFile = ofFile.aspects();
    this.inTable = TableLayout.of(table, known).aspects();
    for (int i = 0; i < PROPERTIES.size(); i++) {
      String wanted = inFile.get(i);
      if (!wanted.equals(inTable.get(i))
          && !wanted.equals(table.properties().getOrDefault(PROPERTIES.get(i), wanted))) {
        edited.add(i);
      }
    }
    if (ofFile.formatVersion() < stored) {
      edited.remove(FORMAT);
    }
    this.formatVersion = edited.contains(FORMAT) ? ofFile.formatVersion() : stored;
  }

  /** The table's, once the changes are made. */
  int formatVersion() {
    return formatVersion;
  }

  /** Whether a pipeline has written the table before. */
  static boolean isRecorded(Table table) {
    return table.properties().containsKey(PROPERTIES.get(FORMAT));
  }

  Map<String, String> record() {
    return IntStream.range(0, PROPERTIES.size())
        .boxed()
        .collect(Collectors.toMap(PROPERTIES::get, inFile::get));
  }

  List<String> changes() {
    return edited.stream().map(aspect -> "make the table " + inFile.get(aspect)).toList();
  }

  /** A sentence for each way in which the table's layout will still not be the file's. */
  List<String> notes() {
    return IntStream.range(0, inFile.size())
        .filter(i -> !edited.contains(i) && !inFile.get(i).equals(inTable.get(i)))
        .mapToObj(
            i -> "the table stays " + inTable.get(i) + ", though the file has it " + inFile.get(i))
        .toList();
  }

  /** Comes before new columns, whose types may need it. */
  void upgrade(Transaction transaction) {
    if (edited.contains(FORMAT)) {
      transaction
          .updateProperties()
          .set(TableProperties.FORMAT_VERSION, String.valueOf(formatVersion))
          .commit();
    }
  }

  /** Comes after new columns, which it may name. */
  void rearrange(Transaction transaction, Schema known) {
    Table table = transaction.table();
    UnaryOperator<String> today = name -> nameToday(table, known, name);
    if (edited.contains(PARTITIONING)) {
      List<Pipeline.PartitionField> missing = new ArrayList<>(settings.partitionBy());
      UpdatePartitionSpec update = transaction.updateSpec();
      for (PartitionField field : table.spec().fields()) {
        if (!missing.remove(
            new Pipeline.PartitionField(
                known.findColumnName(field.sourceId()), field.transform().toString()))) {
          update.removeField(field.name());
        }
      }
      PartitionNames names = new PartitionNames(table.schema());
      table.spec().fields().forEach(field -> names.reserve(field.name()));
      for (Pipeline.PartitionField field : missing) {
        String column = today.apply(field.column());
        // Without a name, Iceberg chooses its usual one.
        update.addField(
            names.hasDouble(column)
                ? names.take(new Pipeline.PartitionField(column, field.transform()))
                : column.startsWith(ViewDefinition.HIDDEN)
                        && table.schema().findField(field.column()) == null
                    ? names.take(field)
                    : null,
            field.transform().equals("identity")
                ? Expressions.ref(column)
                : Expressions.transform(column, Transforms.fromString(field.transform())));
      }
      update.commit();
    }
    if (edited.contains(SORTING)) {
      sort(transaction, known);
    }
  }

  /** Carries over and records only an edited sort order, if the table has its columns. */
  List<String> sortOnly(Transaction transaction, Schema known) {
    if (!edited.contains(SORTING)
        || settings.sortBy().stream()
            .anyMatch(field -> known.asStruct().field(field.column()) == null)) {
      return List.of();
    }
    sort(transaction, known);
    transaction.updateProperties().set(PROPERTIES.get(SORTING), inFile.get(SORTING)).commit();
    return List.of("make the table " + inFile.get(SORTING));
  }

  /** Gives the table the file's sort order, on the columns that the file's names now mean. */
  void sort(Transaction transaction, Schema known) {
    ReplaceSortOrder order = transaction.replaceSortOrder();
    for (Pipeline.SortField field : settings.sortBy()) {
      String column = nameToday(transaction.table(), known, field.column());
      if (field.descending()) {
        order.desc(column);
      } else {
        order.asc(column);
      }
    }
    order.commit();
  }

  private static String nameToday(Table table, Schema known, String name) {
    return table.schema().findColumnName(known.asStruct().field(name).fieldId());
  }
}
