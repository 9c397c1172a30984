package io.tidewater.jobs.backfill;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.Table;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** Records that Kafka no longer has. They are JSON, whatever the pipeline's format. */
public interface BackfillSource {
  /** One record. A time is in epoch milliseconds, and negative if it is not known. */
  @SuppressWarnings("ArrayRecordComponent") // The bytes only pass through.
  record Entry(
      byte @Nullable [] key,
      byte @Nullable [] value,
      long sentAt,
      long committedAt,
      List<Header> headers) {
    /** One without headers. */
    public Entry(byte @Nullable [] key, byte @Nullable [] value, long sentAt, long committedAt) {
      this(key, value, sentAt, committedAt, List.of());
    }
  }

  /** Takes the records in their order. */
  interface Visitor {
    void visit(Entry entry) throws IOException;
  }

  /** Equal for two sources only if they have the same records, in the same order. */
  String id();

  /** The table whose rows the records are, as {@code scan} prints them; empty for a file. */
  Optional<Table> table();

  /** Passes on all records. */
  void forEach(Visitor visitor) throws IOException;
}
