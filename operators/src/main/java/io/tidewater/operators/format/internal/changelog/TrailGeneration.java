package io.tidewater.operators.format.internal.changelog;

import io.tidewater.operators.format.internal.changelog.LogEntry.Moment;

/**
 * A stretch in which the positions of a log rise, as one partition has seen it. A new trail begins
 * the next, whose changes beat all earlier ones. To begin one needlessly is safe: old rows then
 * reappear only until the records that are sent again have caught up.
 *
 * @param first its first position; 0 while it has none
 * @param since the commit time there
 * @param until the highest commit time
 * @param hasChangedRows whether it has had more than inserts, which an initial load has not
 */
record TrailGeneration(
    long number, long first, long since, long highest, long until, boolean hasChangedRows) {
  static TrailGeneration empty(long number) {
    return new TrailGeneration(number, 0, 0, 0, 0, false);
  }

  TrailGeneration after(long position, long time, boolean changesRow) {
    if (first != 0 && position >= highest) {
      // If it is older than the generation, it is an earlier trail's, and this one's must come
      // again.
      long latest = time < since ? time : Math.max(until, time);
      return new TrailGeneration(
          number, first, since, position, latest, hasChangedRows || changesRow);
    }
    boolean isSentAgain =
        position >= first && time >= since && time <= until && (hasChangedRows || !changesRow);
    return first != 0 && isSentAgain
        ? this
        : new TrailGeneration(
            first == 0 ? number : number + 1, position, time, position, time, changesRow);
  }

  /**
   * The generation for a record, given that of another partition, which its key may have been in.
   */
  long numberBeside(TrailGeneration other, Moment moment) {
    if (first == 0 && moment.trail() != 0 && other.first != 0) {
      boolean isOfNext = moment.trail() < other.first && moment.committedAt() > other.until;
      long step = isOfNext ? 1 : moment.committedAt() < other.since ? -1 : 0;
      return Math.max(number, other.number + step);
    }
    return moment.committedAt() >= other.since ? Math.max(number, other.number) : number;
  }
}
