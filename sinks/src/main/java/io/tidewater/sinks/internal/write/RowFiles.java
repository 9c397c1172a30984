package io.tidewater.sinks.internal.write;

import io.tidewater.sinks.internal.erasure.ErasureFilter;
import io.tidewater.sinks.internal.files.PartFiles;
import io.tidewater.sinks.internal.rows.RowForm;
import io.tidewater.sinks.internal.rows.RowForms;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** The data files of one part. When rows come that its files cannot hold, it starts wider ones. */
final class RowFiles {
  private final Table table;
  private final RowForms forms;
  private final Function<Schema, PartFiles> opener;
  private final List<PartFiles> all = new ArrayList<>();
  private final Set<RowForm> taken = new HashSet<>();
  private final ErasureFilter screen;
  private Function<RowData, @Nullable RowData> screening;
  private RowForm form;
  private PartFiles current;

  RowFiles(Table table, RowForms forms, ErasureFilter screen, Function<Schema, PartFiles> opener) {
    this.screen = screen;
    this.table = table;
    this.forms = forms;
    this.opener = opener;
    this.form = forms.ofFiles(table);
    this.screening = screen.ofRows(form.columns());
    this.current = opener.apply(form.columns());
    all.add(current);
  }

  boolean takes(RowForm rows) {
    return taken.contains(rows);
  }

  /** Gets ready for rows of this form. Rows and partitions from earlier calls may no longer fit. */
  void take(RowForm rows) {
    if (taken.add(rows)) {
      refit();
    }
  }

  /** Goes on with the columns that the table has now. */
  void refit() {
    if (!forms.ofFiles(table).equals(form)) {
      current.finish();
      form = forms.ofFiles(table);
      screening = screen.ofRows(form.columns());
      current = opener.apply(form.columns());
      all.add(current);
    }
  }

  /** The form of the rows that {@link #current} takes. */
  RowForm form() {
    return form;
  }

  /** What may be written of a row of that form, given the erased subjects; null for nothing. */
  @Nullable RowData screened(RowData row) {
    return screening.apply(row);
  }

  PartFiles current() {
    return current;
  }

  List<String> finish() {
    return all.stream().flatMap(files -> files.finish().stream()).toList();
  }

  void abandon() {
    all.forEach(PartFiles::abandon);
  }
}
