package io.tidewater.sinks;

import io.tidewater.sinks.progress.Progress;
import java.io.Serializable;
import java.util.Map;

/**
 * Decides at each commit whether {@code main} moves. Commits that it stages go to the {@link
 * Staging} branch, and reach {@code main} together with the next one that it lets through.
 */
public interface Gate extends Serializable {
  /** A commit that is about to be made. It may be judged again, if another gets in first. */
  interface Candidate {
    /** A job's progress without the commit. */
    Progress before(String job);

    /** A job's progress with it. */
    Progress after(String job);

    /** The notes of the last verdict. */
    Map<String, String> notes();

    /** Whether earlier commits are still staged. */
    boolean isBehindOthers();

    /** How many rows it writes; for a history, how many intervals it opens. */
    long rows();

    /** How many of them have a null in this top-level column. */
    long nullsIn(String column);
  }

  /**
   * What becomes of a commit.
   *
   * @param notes stored in its snapshot, so keep them small
   */
  record Verdict(boolean publishes, Map<String, String> notes) {}

  /** Judges a commit, on the committer's thread. */
  Verdict judge(Candidate commit);
}
