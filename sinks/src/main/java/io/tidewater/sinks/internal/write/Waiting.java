package io.tidewater.sinks.internal.write;

import io.tidewater.sinks.internal.rows.RowForm;
import org.apache.flink.table.data.RowData;

/** A row that is not yet written, with its encoded key and version. */
final class Waiting {
  final byte[] key;
  final byte[] version;
  final RowData row;
  final RowForm form;

  Waiting(byte[] key, byte[] version, RowData row, RowForm form) {
    this.key = key;
    this.version = version;
    this.row = row;
    this.form = form;
  }

  Waiting(RowForm form, RowData row) {
    this(form.key(row), form.version(row), row, form);
  }
}
