package io.tidewater.sinks.internal.write;

import io.tidewater.sinks.internal.index.KeyEncoder;
import io.tidewater.sinks.internal.index.SourceCheck;
import io.tidewater.sinks.internal.index.SourceCheck.Arrival;
import io.tidewater.sinks.internal.rows.RowForm;
import io.tidewater.sinks.internal.settings.SinkLayout;
import io.tidewater.sinks.internal.settings.VersionRule.Effect;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * Every version that has come since the last flush, for the sink's rule on sources. A buffer keeps
 * only a key's newest, and the rule needs them all: a row may move to another source, if the delete
 * in its old one lies between. Without a rule, this keeps nothing.
 */
final class ArrivedVersions {
  /** The identity tells which partition the index must have read. */
  private record OfKey(RowData identity, List<Arrival> versions) {}

  private static final int BYTES_AROUND_VERSION = 300;

  private final List<String> key;
  private final RowForm identities;
  private final @Nullable SourceCheck check;
  private final Map<RowForm, KeyEncoder> keys = new HashMap<>();
  private final Map<ByteBuffer, OfKey> byKey = new LinkedHashMap<>();
  private long bytes;

  ArrivedVersions(SinkLayout layout) {
    this.key = layout.guarded().key();
    this.identities = new RowForm(layout, layout.identity());
    this.check = layout.guard() == null ? null : new SourceCheck(layout, SourceCheck.Stage.WRITER);
  }

  void add(Effect effect, RowForm form, RowData row) {
    if (check == null) {
      return;
    }
    byte[] encoded =
        keys.computeIfAbsent(form, unused -> new KeyEncoder(form.columns(), key)).encode(row);
    byte[] version = form.version(row);
    byKey
        .computeIfAbsent(
            ByteBuffer.wrap(encoded),
            unused -> new OfKey(identities.binary(form.identity(row)).copy(), new ArrayList<>(1)))
        .versions
        .add(new Arrival(effect, version));
    bytes += (long) BYTES_AROUND_VERSION + 2L * (encoded.length + version.length);
  }

  long bytes() {
    return bytes;
  }

  /** Checks them all. Call it before any is written. */
  @SuppressWarnings("ByteBufferBackingArray") // Each wraps a whole array.
  void admit(WriterAttempt attempt, long part) {
    if (check == null) {
      return;
    }
    for (Map.Entry<ByteBuffer, OfKey> each : byKey.entrySet()) {
      attempt.prepareFor(identities, each.getValue().identity, part);
      check.admit(
          each.getKey().array(),
          each.getValue().versions,
          attempt.guardedIndex(),
          attempt.truncation());
    }
    byKey.clear();
    bytes = 0;
  }
}
