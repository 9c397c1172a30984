package io.tidewater.jobs.view.query.plan;

/** The least and the most milliseconds by which one time can follow another. */
record TimeOffsets(long least, long most) {
  static final TimeOffsets NONE = new TimeOffsets(0, 0);

  TimeOffsets plus(TimeOffsets other) {
    return new TimeOffsets(Math.addExact(least, other.least), Math.addExact(most, other.most));
  }

  TimeOffsets minus(TimeOffsets other) {
    return plus(new TimeOffsets(-other.most, -other.least));
  }

  TimeOffsets or(TimeOffsets other) {
    return new TimeOffsets(Math.min(least, other.least), Math.max(most, other.most));
  }

  long width() {
    return Math.subtractExact(most, least);
  }
}
