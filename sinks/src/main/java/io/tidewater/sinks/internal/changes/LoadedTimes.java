package io.tidewater.sinks.internal.changes;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * The times whose rows a view's state has, of all its inputs alike.
 *
 * @param isBlank whether the view is yet to be computed from all rows
 * @param recent what each of the last steps needed, the newest last
 * @param moves how many steps have moved the tables since rows were last let go
 * @param losses a bit for each of the last 64 moves, which is set if an input lost rows in it
 */
public record LoadedTimes(
    boolean isBlank, TimeRanges loaded, List<TimeRanges> recent, int moves, long losses) {
  public static final LoadedTimes BLANK = new LoadedTimes(true, TimeRanges.NONE, List.of(), 0, 0);

  /** Inputs commit in turns, and one may be hours behind another. */
  private static final int RECENT_STEPS = 4;

  /** The times that the next steps will probably need. */
  TimeRanges expected() {
    // Having all rows costs less than one rebuild after another.
    return Long.bitCount(losses) > 1
        ? TimeRanges.ALL
        : recent.stream().reduce(TimeRanges.NONE, TimeRanges::or);
  }

  /** After a move in which an input lost rows. It is blank unless the state has all rows. */
  LoadedTimes afterLoss() {
    long more = (losses << 1) | 1;
    return loaded.isAll()
        ? new LoadedTimes(false, loaded, recent, moves + 1, more)
        : new LoadedTimes(true, TimeRanges.NONE, List.of(), 0, more);
  }

  LoadedTimes afterMove(TimeRanges more, TimeRanges used) {
    List<TimeRanges> last = new ArrayList<>(recent);
    if (!used.isEmpty()) {
      last.add(used);
    }
    return new LoadedTimes(
        false,
        loaded.or(more),
        List.copyOf(last.subList(Math.max(0, last.size() - RECENT_STEPS), last.size())),
        moves + 1,
        losses << 1);
  }

  LoadedTimes with(TimeRanges only) {
    return new LoadedTimes(false, only, recent, 0, losses);
  }

  public void write(DataOutput out) throws IOException {
    out.writeBoolean(isBlank);
    loaded.write(out);
    out.writeInt(recent.size());
    for (TimeRanges each : recent) {
      each.write(out);
    }
    out.writeInt(moves);
    out.writeLong(losses);
  }

  public static LoadedTimes read(DataInput in) throws IOException {
    boolean isBlank = in.readBoolean();
    TimeRanges loaded = TimeRanges.read(in);
    List<TimeRanges> recent = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      recent.add(TimeRanges.read(in));
    }
    return new LoadedTimes(isBlank, loaded, recent, in.readInt(), in.readLong());
  }
}
