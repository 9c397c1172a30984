package io.tidewater.sinks.internal.write;

import io.tidewater.sinks.internal.rows.RowForm;
import org.apache.flink.table.data.RowData;

/** A row that is not yet written, with its encoded key and version. */
final class BufferedRow {
  final byte[] key;
  final byte[] version;
  final RowData row;
  final RowForm form;

  BufferedRow(byte[] key, byte[] version, RowData row, RowForm form) {
    this.key = key;
    this.version = version;
    this.row = row;
    this.form = form;
  }

  BufferedRow(RowForm form, RowData row) {
    this(form.key(row), form.version(row), row, form);
  }
}
