package io.tidewater.streams.progress;

import java.util.List;

/** The names of a job's counts. Always, read = accepted + held + dead + ignored. */
public final class Counts {
  public static final String READ = "read";
  public static final String ACCEPTED = "accepted";
  public static final String HELD = "held";
  public static final String DEAD = "dead";
  public static final String IGNORED = "ignored";

  /** Events that were behind the watermark. They are also counted as accepted or held. */
  public static final String LATE = "late";

  /** Rows of a rollup that were written with an aggregate too large for its type. */
  public static final String OVERFLOWED = "overflowed";

  /** Rows of a rollup that repair left without their late events, since others were gone. */
  public static final String UNREPAIRED = "unrepaired";

  /** Rows whose {@code _extra} keeps a value that its column cannot hold. */
  public static final String KEPT_IN_EXTRA = "kept-in-extra";

  /** What the counts begin with that serve only to work out a backlog, and are not shown. */
  public static final String INTERNAL = "side.";

  /** The counts that every job has, in the order in which they are shown. */
  public static final List<String> ALL = List.of(READ, ACCEPTED, HELD, DEAD, IGNORED, LATE);

  private Counts() {}

  public static String ignoredBecause(String reason) {
    return IGNORED + "." + reason;
  }
}
