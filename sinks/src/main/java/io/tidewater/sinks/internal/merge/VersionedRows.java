package io.tidewater.sinks.internal.merge;

import static io.tidewater.sinks.internal.merge.VersionedRow.NEVER;

import io.tidewater.sinks.internal.merge.StoredVersions.Group;
import io.tidewater.sinks.internal.merge.VersionedRow.Field;
import io.tidewater.sinks.internal.rows.RowForm;
import io.tidewater.sinks.internal.schema.ExtraFields;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.jspecify.annotations.Nullable;

/** Turns events and stored rows into {@link VersionedRow}s, and those into rows to store. */
public final class VersionedRows {
  /** A row that was written whole, before or without merging. Of equal versions it stays. */
  private static final StoredVersions WHOLE = new StoredVersions(List.of(), true, true);

  private final MergedColumns columns;
  private final RowForm form;
  private final String table;

  public VersionedRows(MergedColumns columns, String table) {
    this.columns = columns;
    this.form = columns.form();
    this.table = table;
  }

  /** Which of the merged columns an event of this form carries, if it lacks those field ids. */
  public boolean[] carriedBy(RowForm given, Set<Integer> lacking) {
    boolean[] carried = new boolean[columns.size()];
    for (int i = 0; i < carried.length; i++) {
      int id = columns.get(i).fieldId();
      carried[i] =
          !lacking.contains(id) && (!columns.isPartial() || given.columns().findField(id) != null);
    }
    return carried;
  }

  /** The row has the merged form. */
  public VersionedRow ofEvent(RowData row, byte[] version, boolean[] carried) {
    @Nullable Object[] values = new Object[carried.length];
    byte[][] versions = new byte[carried.length][];
    for (int i = 0; i < carried.length; i++) {
      values[i] = carried[i] ? form.get(row, i) : columns.blank(i);
      versions[i] = carried[i] ? version : NEVER;
    }
    Map<String, Field> fields = takeFields(values, name -> version);
    int extra = columns.extra();
    if (columns.isPartial()
        && extra >= 0
        && (values[extra] == null || values[extra].toString().equals("{}"))) {
      // It carries its own fields, and leaves the others alone.
      values[extra] = null;
      versions[extra] = NEVER;
    }
    return new VersionedRow(version, values, versions, fields, false);
  }

  /** The same for a row of the table, which may come from a file that another engine wrote. */
  public VersionedRow ofStored(RowData row, byte[] version, boolean mayBeEdited) {
    int size = columns.size();
    StoredVersions stored =
        row.isNullAt(size) ? WHOLE : StoredVersions.read(row.getBinary(size), table);
    byte[][] versions = new byte[size][];
    Map<Integer, byte[]> ofFields = new HashMap<>();
    for (Group group : stored.groups) {
      // Another engine may have lowered the row's version.
      byte[] own =
          group.version() == null || Arrays.compareUnsigned(group.version(), version) > 0
              ? version
              : group.version();
      for (int id : group.fieldIds()) {
        int position = columns.positionOf(id);
        if (position >= 0) {
          versions[position] = own;
        }
      }
      group.fields().forEach(hash -> ofFields.put(hash, own));
    }
    @Nullable Object[] values = new Object[size];
    for (int i = 0; i < size; i++) {
      values[i] = form.get(row, i);
    }
    Map<String, Field> fields =
        takeFields(values, name -> ofFields.getOrDefault(StoredVersions.hashOf(name), version));
    for (int i = 0; i < size; i++) {
      if (versions[i] == null) {
        versions[i] = isCarriedUnlisted(stored, i, values[i]) ? version : NEVER;
      }
    }
    return new VersionedRow(version, values, versions, fields, mayBeEdited || stored.mayBeEdited);
  }

  /** A row of the merged form, with its {@code _versions}. */
  public RowData toStored(VersionedRow row) {
    int size = columns.size();
    GenericRowData stored = new GenericRowData(size + 1);
    for (int i = 0; i < size; i++) {
      stored.setField(i, row.values()[i]);
    }
    if (!row.fields().isEmpty()) {
      stored.setField(columns.extra(), StringData.fromString(textOf(row.fields())));
    }
    StoredVersions versions = versionsOf(row);
    stored.setField(size, versions.isWhole && versions.groups.isEmpty() ? null : versions.bytes());
    return stored;
  }

  /**
   * To a partial table, a null that nothing accounts for was never sent: the column is newer than
   * the row, or a whole row wiped it before the table became partial. An older event may fill it.
   */
  private boolean isCarriedUnlisted(StoredVersions stored, int column, @Nullable Object value) {
    return (stored.isWhole && columns.areWholeRowsComplete())
        || (value != null && !columns.isInitial(column, value));
  }

  private StoredVersions versionsOf(VersionedRow row) {
    boolean isWhole =
        !columns.isPartial() && IntStream.range(0, columns.size()).allMatch(row::carries);
    List<Group> groups = new ArrayList<>(4);
    for (int i = 0; i < columns.size(); i++) {
      byte[] version = row.versions()[i];
      boolean isImplied =
          isWhole ? !row.isNewerThan(version) : !row.carries(i) && row.values()[i] == null;
      if (!isImplied) {
        groupOf(version, row, groups).fieldIds().add(columns.get(i).fieldId());
      }
    }
    row.fields()
        .forEach(
            (name, field) -> {
              if (row.isNewerThan(field.version())) {
                groupOf(field.version(), row, groups).fields().add(StoredVersions.hashOf(name));
              }
            });
    return new StoredVersions(groups, isWhole, columns.isPartial() && row.mayBeEdited());
  }

  private static Group groupOf(byte[] version, VersionedRow row, List<Group> groups) {
    byte[] listed = Arrays.equals(version, row.version()) ? null : version;
    for (Group group : groups) {
      if (Arrays.equals(group.version(), listed)) {
        return group;
      }
    }
    Group group = new Group(listed, new ArrayList<>(), new ArrayList<>());
    groups.add(group);
    return group;
  }

  /** Takes {@code _extra} out of the values, unless it is not a JSON object with fields. */
  private Map<String, Field> takeFields(
      @Nullable Object[] values, Function<String, byte[]> versionOf) {
    Object text = columns.extra() < 0 ? null : values[columns.extra()];
    if (text == null) {
      return Map.of();
    }
    Map<String, Field> fields = new LinkedHashMap<>();
    ExtraFields.of(text.toString())
        .forEach((name, field) -> fields.put(name, new Field(field, versionOf.apply(name))));
    if (!fields.isEmpty()) {
      values[columns.extra()] = null;
    }
    return fields;
  }

  private static String textOf(Map<String, Field> fields) {
    return fields.values().stream()
        .sorted((one, other) -> Arrays.compareUnsigned(other.version(), one.version()))
        .map(Field::text)
        .collect(Collectors.joining(",", "{", "}"));
  }
}
