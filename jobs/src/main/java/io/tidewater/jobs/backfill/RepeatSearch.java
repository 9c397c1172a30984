package io.tidewater.jobs.backfill;

import io.tidewater.operators.decode.Column;
import io.tidewater.operators.decode.Decoded;
import io.tidewater.operators.decode.FlinkTypes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

/**
 * Looks for a backfill's rows among those that the pipeline has, or will get. Two rows are one
 * event if they agree in their time and in every column that is not nested, except those that the
 * source never fills. It takes the source in chunks, so that its memory is bounded.
 */
public final class RepeatSearch {
  private static final int ROWS_IN_CHUNK = 4_000_000;
  private static final long FNV_PRIME = 0x100000001b3L;

  /** Rows that begin with the pipeline's columns. */
  public interface KnownRows {
    /** Passes on at least those whose time is from one to the other, in epoch milliseconds. */
    void scan(long first, long last, Visitor visitor) throws IOException;
  }

  /** Takes rows with their event time, which may be {@link Decoded#NO_EVENT_TIME}. */
  public interface Visitor {
    void visit(RowData row, long eventTime);
  }

  private final KnownRows known;
  private final List<RowData.FieldGetter> getters = new ArrayList<>();

  /** The getters that have given a value in this chunk, and after them the time. */
  private final BitSet filled = new BitSet();

  private final LongSummaryStatistics repeated = new LongSummaryStatistics();
  private LongStream.Builder hashes = LongStream.builder();
  private LongSummaryStatistics times = new LongSummaryStatistics();

  /** The columns are the pipeline's own. */
  public RepeatSearch(List<Column> columns, KnownRows known) {
    this.known = known;
    RowType type = FlinkTypes.rowType(columns);
    for (int i = 0; i < columns.size(); i++) {
      if (!columns.get(i).type().isNested()) {
        getters.add(RowData.createFieldGetter(type.getTypeAt(i), i));
      }
    }
  }

  /** Takes a row of the source. */
  public void add(Decoded.Row row) throws IOException {
    for (int i = filled.nextClearBit(0); i < getters.size(); i = filled.nextClearBit(i + 1)) {
      filled.set(i, getters.get(i).getFieldOrNull(row.row()) != null);
    }
    if (row.eventTime() != Decoded.NO_EVENT_TIME) {
      filled.set(getters.size());
    }
    hashes.add(hashOf(row.row(), row.eventTime()));
    times.accept(row.eventTime());
    if (times.getCount() == ROWS_IN_CHUNK) {
      searchChunk();
    }
  }

  /** The event times of the known rows that the source has too. */
  public LongSummaryStatistics finish() throws IOException {
    searchChunk();
    return repeated;
  }

  private void searchChunk() throws IOException {
    long[] sorted = hashes.build().sorted().toArray();
    if (!filled.isEmpty()) {
      known.scan(
          times.getMin(),
          filled.get(getters.size()) ? times.getMax() : Long.MAX_VALUE,
          (row, time) -> {
            if (Arrays.binarySearch(sorted, hashOf(row, time)) >= 0) {
              repeated.accept(time);
            }
          });
    }
    filled.clear();
    hashes = LongStream.builder();
    times = new LongSummaryStatistics();
  }

  /** A sum to which a null adds nothing, so that it holds as more columns are filled. */
  private long hashOf(RowData row, long time) {
    long sum = 0;
    for (int i = filled.nextSetBit(0); i >= 0; i = filled.nextSetBit(i + 1)) {
      Object value =
          i < getters.size()
              ? getters.get(i).getFieldOrNull(row)
              : time == Decoded.NO_EVENT_TIME ? null : time;
      if (value != null) {
        String text = value instanceof byte[] bytes ? Arrays.toString(bytes) : value.toString();
        long hash = i + 1L;
        for (int at = 0; at < text.length(); at++) {
          hash = (hash * FNV_PRIME) ^ text.charAt(at);
        }
        sum += new SplittableRandom(hash).nextLong();
      }
    }
    return sum;
  }
}
