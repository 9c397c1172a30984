package io.tidewater.sinks;

import io.tidewater.sinks.internal.commit.GatedCommit;
import io.tidewater.sinks.internal.commit.PublishRule;
import io.tidewater.sinks.internal.commit.StagedOperations;
import io.tidewater.sinks.internal.state.StoredProgress;
import io.tidewater.sinks.progress.Progress;
import java.util.Map;

/** Presents a user's {@link Gate} to the committer. */
record GateAdapter(Gate gate) implements PublishRule {
  @Override
  public Decision decide(GatedCommit commit) {
    Gate.Verdict verdict = gate.judge(new Candidate(commit));
    return new Decision(verdict.publishes(), verdict.notes());
  }

  private record Candidate(GatedCommit commit) implements Gate.Candidate {
    @Override
    public Progress before(String job) {
      return commit.stored().of(job);
    }

    @Override
    public Progress after(String job) {
      return commit.next().of(job);
    }

    @Override
    public Map<String, String> notes() {
      return commit.stored().of(StoredProgress.GATE).notes();
    }

    @Override
    public boolean isBehindOthers() {
      return StagedOperations.isStaged(commit.draft().realBase());
    }

    @Override
    public long rows() {
      return commit.newRows().count();
    }

    @Override
    public long nullsIn(String column) {
      return commit.newRows().nullsIn(column);
    }
  }
}
