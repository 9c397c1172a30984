package io.tidewater.jobs.audit.values;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A row of a table, or what a record should have done to it.
 *
 * @param unchanged the field ids of the columns that take their values from the previous version
 */
public record RowVersion(Kind kind, Fate fate, TextRow cells, List<Integer> unchanged) {
  public enum Kind {
    STORED,
    ROW,
    DELETE,
    /** A row of an erased subject, of which the table can keep nothing. */
    ERASED,
    /** A version that holds an erased subject, and so deletes its key. */
    ERASED_VERSION
  }

  /** Whether a record has reached the table. */
  public enum Fate {
    APPLIED,
    /** By repair or replay, and so out of its turn. */
    APPLIED_LATER,
    /** It is in a rollup's events table, and its windows await repair. */
    AWAITS_WINDOWS,
    /** It was set aside, but perhaps only by an attempt that failed. */
    UNSURE
  }

  public RowVersion(Kind kind, Fate fate, TextRow cells) {
    this(kind, fate, cells, List.of());
  }

  /** Whether it acts as a delete of its key. */
  public boolean deletes() {
    return kind == Kind.DELETE || kind == Kind.ERASED_VERSION;
  }

  /** Whether the windows of this event must have it by now. */
  public boolean isSettled() {
    return kind != Kind.ERASED && (fate == Fate.APPLIED || fate == Fate.APPLIED_LATER);
  }

  public byte[] toBytes() {
    // A character takes at most three bytes.
    int room = 2 + Integer.BYTES * (1 + unchanged.size());
    for (String text : cells.texts().values()) {
      room += 2 * Integer.BYTES + 3 * text.length();
    }
    ByteBuffer out = ByteBuffer.allocate(room);
    out.put(position(Kind.values(), kind))
        .put(position(Fate.values(), fate))
        .putInt(unchanged.size());
    unchanged.forEach(out::putInt);
    cells
        .texts()
        .forEach(
            (id, text) -> {
              byte[] bytes = text.getBytes(UTF_8);
              out.putInt(id).putInt(bytes.length).put(bytes);
            });
    return Arrays.copyOf(out.array(), out.position());
  }

  public static RowVersion from(byte[] bytes) {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    Kind kind = Kind.values()[in.get()];
    Fate fate = Fate.values()[in.get()];
    List<Integer> unchanged = new ArrayList<>();
    for (int left = in.getInt(); left > 0; left--) {
      unchanged.add(in.getInt());
    }
    Map<Integer, String> texts = new HashMap<>();
    while (in.hasRemaining()) {
      int id = in.getInt();
      int length = in.getInt();
      texts.put(id, new String(bytes, in.position(), length, UTF_8));
      in.position(in.position() + length);
    }
    return new RowVersion(kind, fate, new TextRow(texts), unchanged);
  }

  private static <T> byte position(T[] values, T value) {
    return (byte) Arrays.asList(values).indexOf(value);
  }
}
