package io.tidewater.sinks.sql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.tidewater.sinks.internal.changes.RowBytes;
import java.util.List;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** A row's key, as a text that is equal if the values are. */
final class KeyText implements KeySelector<RowData, String> {
  private static final long serialVersionUID = 1L;

  private final RowType type;
  private final List<String> key;
  private transient @Nullable RowBytes keys;

  KeyText(RowType type, List<String> key) {
    this.type = type;
    this.key = List.copyOf(key);
  }

  @Override
  public String getKey(RowData row) {
    if (keys == null) {
      keys = new RowBytes(type, key);
    }
    return new String(keys.of(row), ISO_8859_1);
  }
}
