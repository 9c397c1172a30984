package io.tidewater.jobs.audit.view;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.jobs.audit.report.TableFindings;
import io.tidewater.jobs.audit.values.TextRow;
import io.tidewater.jobs.decoding.GenericValues;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** The exact texts of a view's rows. */
final class RowTexts implements Serializable {
  private static final long serialVersionUID = 1L;

  private final Schema columns;
  private final List<Integer> fields;
  private final List<Integer> key;

  /** With no key, a row is known only by all of its values. */
  RowTexts(Schema columns, List<String> key) {
    this.columns = columns;
    this.fields = new ArrayList<>();
    columns.columns().forEach(column -> addFields(column, fields));
    this.key = new ArrayList<>();
    for (NestedField column : columns.columns()) {
      if (key.isEmpty() || key.contains(column.name())) {
        addFields(column, this.key);
      }
    }
  }

  /** A row that the query gives. */
  RowTally expected(RowData row) {
    Map<Integer, String> texts = textsOf(row);
    return new RowTally(digest(texts, fields), digest(texts, key), inOrder(texts), null, 0, 1, 0);
  }

  /** A row that the view has. */
  RowTally found(RowData row) {
    Map<Integer, String> texts = textsOf(row);
    return new RowTally(digest(texts, fields), digest(texts, key), null, inOrder(texts), 0, 0, 1);
  }

  /** Lists the faults of one key, up to so many of each kind. */
  void list(RowTally faulty, int limit, TableFindings findings) {
    @Nullable String[] expected = faulty.expected();
    @Nullable String[] found = faulty.found();
    @Nullable String[] any = expected == null ? Objects.requireNonNull(found) : expected;
    Map<String, @Nullable String> named = new LinkedHashMap<>();
    key.forEach(id -> named.put(columns.findColumnName(id), any[fields.indexOf(id)]));
    List<TableFindings.Difference> differences = new ArrayList<>();
    for (int i = 0; expected != null && found != null && i < fields.size(); i++) {
      if (!Objects.equals(expected[i], found[i])) {
        differences.add(
            new TableFindings.Difference(
                columns.findColumnName(fields.get(i)), expected[i], found[i]));
      }
    }
    long different = faulty.different();
    for (long copy = 0;
        copy < Math.min(limit, Math.max(faulty.missing(), faulty.extra()));
        copy++) {
      if (copy < different) {
        findings.list(TableFindings.Verdict.DIFFERENT, named, differences);
      } else {
        findings.list(
            faulty.missing() > different
                ? TableFindings.Verdict.MISSING
                : TableFindings.Verdict.EXTRA,
            named,
            List.of());
      }
    }
  }

  private Map<Integer, String> textsOf(RowData row) {
    return TextRow.of(columns, GenericValues.of(columns.asStruct(), row), columns).texts();
  }

  private @Nullable String[] inOrder(Map<Integer, String> texts) {
    return fields.stream().<@Nullable String>map(texts::get).toArray(String[]::new);
  }

  private static String digest(Map<Integer, String> texts, List<Integer> ids) {
    StringBuilder all = new StringBuilder();
    for (int id : ids) {
      String text = texts.get(id);
      all.append(text == null ? "-" : text.length() + ":" + text);
    }
    return UUID.nameUUIDFromBytes(all.toString().getBytes(UTF_8)).toString();
  }

  private static void addFields(NestedField field, List<Integer> ids) {
    ids.add(field.fieldId());
    if (field.type().isNestedType()) {
      field.type().asNestedType().fields().forEach(inner -> addFields(inner, ids));
    }
  }
}
