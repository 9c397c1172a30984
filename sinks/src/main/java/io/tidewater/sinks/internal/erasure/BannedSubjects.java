package io.tidewater.sinks.internal.erasure;

import io.tidewater.sinks.internal.ConflictException;
import io.tidewater.sinks.internal.lineage.SinkTables;
import io.tidewater.sinks.internal.schema.ExtraFields;
import io.tidewater.sinks.internal.schema.RowTypes;
import io.tidewater.sinks.internal.settings.ErasureSecret;
import io.tidewater.sinks.internal.settings.SinkLayout;
import io.tidewater.sinks.model.TableColumns;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.flink.RowDataWrapper;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** The subjects that a table must not hold, and how to tell them in rows. For use by one thread. */
public final class BannedSubjects {
  public static final BannedSubjects NONE = new BannedSubjects(0, Map.of(), Set.of());

  private final long generation;
  private final Map<Integer, BannedColumn> columns;
  private final Set<Integer> extraIds;
  private final ExtraSearch extra;

  private BannedSubjects(
      long generation, Map<Integer, BannedColumn> columns, Set<Integer> extraIds) {
    this.generation = generation;
    this.columns = columns;
    this.extraIds = extraIds;
    this.extra = new ExtraSearch(columns.values());
  }

  /** How many erasures the table has seen. */
  public static long generation(Map<String, String> properties) {
    return Long.parseLong(properties.getOrDefault(BanRecord.GENERATION, "0"));
  }

  /** The last erasure whose subjects no live file has any more. */
  public static long swept(Map<String, String> properties) {
    return Long.parseLong(properties.getOrDefault(BanRecord.SWEPT, "0"));
  }

  /** Records that no live file has any of these subjects. */
  public void markSwept(Table table) {
    if (swept(table.properties()) < generation) {
      table.updateProperties().set(BanRecord.SWEPT, Long.toString(generation)).commit();
    }
  }

  /**
   * Reads those of the table as it was last refreshed.
   *
   * @throws ConflictException if the secret is not theirs, or some have been lost
   */
  public static BannedSubjects of(
      Table table, Function<TableIdentifier, Table> catalog, ErasureSecret secret) {
    // The count comes first, so that it vouches for no more than is read.
    long generation = generation(table.properties());
    if (generation == 0) {
      return NONE;
    }
    Map<Integer, SubjectHashes> stored = BanRecord.read(table, catalog, secret);
    SubjectHasher hasher = new SubjectHasher(secret);
    Map<Integer, BannedColumn> columns = new HashMap<>();
    stored.forEach(
        (id, hashes) -> columns.put(id, new BannedColumn(table, id, hashes::contains, hasher)));
    return new BannedSubjects(generation, columns, extraIdsOf(table));
  }

  /** Subjects of one column that the table need not have banned, told by their hashes. */
  public static BannedSubjects proposed(
      Table table, int fieldId, Predicate<String> hashes, ErasureSecret secret) {
    return new BannedSubjects(
        0,
        Map.of(fieldId, new BannedColumn(table, fieldId, hashes, new SubjectHasher(secret))),
        extraIdsOf(table));
  }

  /** These, or the table's if it has seen another erasure. */
  public BannedSubjects refreshed(SinkTables tables, SinkLayout layout) {
    return generation(tables.main().properties()) == generation
        ? this
        : of(tables.main(), tables.catalog(), layout.secret());
  }

  /** Only those of these columns. */
  public BannedSubjects within(Set<Integer> fieldIds) {
    Map<Integer, BannedColumn> kept = new HashMap<>(columns);
    kept.keySet().retainAll(fieldIds);
    return new BannedSubjects(generation, kept, extraIds);
  }

  public long generation() {
    return generation;
  }

  public Set<Integer> fieldIds() {
    return columns.keySet();
  }

  /** Whether one of Iceberg's internal values is a subject of this column. */
  public boolean has(int fieldId, @Nullable Object value) {
    BannedColumn column = columns.get(fieldId);
    return column != null && column.has(value);
  }

  /** The same for the text of a value, which need not fit the column. */
  public boolean hasText(int fieldId, String text) {
    BannedColumn column = columns.get(fieldId);
    return column != null && column.hasText(text);
  }

  /** Whether this is the table's {@code _extra}, under whichever name. */
  public boolean isExtra(NestedField column) {
    return extraIds.contains(column.fieldId()) || ExtraFields.is(column);
  }

  /** Whether a value of {@code _extra}, or its start, has a subject anywhere. */
  public boolean areMentionedIn(String text) {
    return extra.mentionsSubject(text);
  }

  /** Tells a subject's own among the sink's rows of these columns. */
  public Predicate<RowData> inRows(Schema schema) {
    if (columns.isEmpty()) {
      return row -> false;
    }
    RowDataWrapper wrapper = new RowDataWrapper(RowTypes.rowType(schema), schema.asStruct());
    Predicate<StructLike> test = in(schema);
    return row -> test.test(wrapper.wrap(row));
  }

  /** The same for Iceberg's generic records. */
  public Predicate<Record> inRecords(Schema schema) {
    InternalRecordWrapper wrapper = new InternalRecordWrapper(schema.asStruct());
    Predicate<StructLike> test = in(schema);
    return record -> test.test(wrapper.wrap(record));
  }

  /** Gives a row, or a copy of it without the fields of {@code _extra} that mention a subject. */
  public UnaryOperator<RowData> scrubbingRows(Schema schema) {
    int[] positions = extrasIn(schema);
    if (positions.length == 0) {
      return row -> row;
    }
    Function<RowData, GenericRowData> copier = ErasedChanges.copier(schema, column -> true);
    return row -> {
      RowData clean = row;
      for (int position : positions) {
        String text = row.isNullAt(position) ? null : row.getString(position).toString();
        if (text != null && extra.mentionsSubject(text)) {
          GenericRowData copy = copier.apply(clean);
          copy.setField(position, StringData.fromString(extra.withoutMentions(text)));
          clean = copy;
        }
      }
      return clean;
    };
  }

  /** Takes those fields out of a record, and tells whether there were any. */
  public Predicate<Record> scrubbingRecords(Schema schema) {
    int[] positions = extrasIn(schema);
    return record -> {
      boolean isChanged = false;
      for (int position : positions) {
        if (record.get(position) instanceof String text && extra.mentionsSubject(text)) {
          record.set(position, extra.withoutMentions(text));
          isChanged = true;
        }
      }
      return isChanged;
    };
  }

  private Predicate<StructLike> in(Schema schema) {
    Map<Integer, List<Integer>> paths = new HashMap<>();
    findPaths(schema.asStruct(), List.of(), paths);
    int[] extras = extrasIn(schema);
    return row -> {
      for (Map.Entry<Integer, List<Integer>> path : paths.entrySet()) {
        Object value = row;
        for (int position : path.getValue()) {
          value = value == null ? null : ((StructLike) value).get(position, Object.class);
        }
        if (has(path.getKey(), value)) {
          return true;
        }
      }
      for (int position : extras) {
        Object text = row.get(position, Object.class);
        if (text != null && extra.keepsSubject(text.toString())) {
          return true;
        }
      }
      return false;
    };
  }

  private int[] extrasIn(Schema schema) {
    return IntStream.range(0, columns.isEmpty() ? 0 : schema.columns().size())
        .filter(position -> isExtra(schema.columns().get(position)))
        .toArray();
  }

  /** Another engine may have renamed or dropped the column, which the files still have. */
  private static Set<Integer> extraIdsOf(Table table) {
    List<Schema> schemas = new ArrayList<>(table.schemas().values());
    schemas.add(TableColumns.of(table, new Schema()).known());
    Set<Integer> ids = new HashSet<>();
    schemas.stream()
        .flatMap(schema -> Stream.ofNullable(ExtraFields.columnIn(schema)))
        .forEach(column -> ids.add(column.fieldId()));
    return ids;
  }

  private void findPaths(
      Types.StructType struct, List<Integer> above, Map<Integer, List<Integer>> paths) {
    for (int i = 0; i < struct.fields().size(); i++) {
      NestedField field = struct.fields().get(i);
      List<Integer> path = Stream.concat(above.stream(), Stream.of(i)).toList();
      if (field.type().isStructType()) {
        findPaths(field.type().asStructType(), path, paths);
      } else if (columns.containsKey(field.fieldId())) {
        paths.put(field.fieldId(), path);
      }
    }
  }
}
