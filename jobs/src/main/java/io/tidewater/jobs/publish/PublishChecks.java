package io.tidewater.jobs.publish;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.progress.JobsProgress;
import io.tidewater.sinks.Gate;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TableProgress;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A pipeline's checks. Each looks only at the data since the last check, so good data cannot dilute
 * bad data, and a failure stands until someone publishes or discards what is held.
 */
public record PublishChecks(Pipeline.Publish limits, List<String> topics) implements Gate {
  static final String HELD_SINCE = "held-since";

  @Override
  public Verdict judge(Candidate commit) {
    return judge(commit, Instant.now());
  }

  Verdict judge(Candidate commit, Instant now) {
    boolean isHolding = commit.isBehindOthers();
    Map<String, String> held = isHolding ? commit.notes() : Map.of();
    UncheckedCounts tally = new UncheckedCounts(held);
    tally.add(commit, limits.maxNullShares().keySet());
    RecordRate pace = new RecordRate(commit.notes());
    pace.add(commit);

    Map<String, CheckResult> findings = new TreeMap<>();
    for (CheckResult earlier : CheckResult.in(commit.notes())) {
      if (earlier.passed()
          ? isMade(earlier)
          : isHolding && (earlier.check() != CheckKind.FRESHNESS || isMade(earlier))) {
        findings.put(earlier.key(), earlier);
      }
    }
    Map<String, String> notes = new TreeMap<>();
    boolean isTooSmall = tally.size() > 0 && tally.size() < limits.minRecords();
    if (isTooSmall) {
      tally.addTo(notes);
    } else {
      for (CheckResult finding : findingsOf(tally, pace, commit.after(TableProgress.LIVE), now)) {
        findings.merge(
            finding.key(),
            finding,
            (earlier, later) ->
                earlier.passed() || earlier.check() == CheckKind.FRESHNESS ? later : earlier);
      }
    }
    findings.forEach((key, finding) -> notes.put(key, finding.note()));
    if (limits.rowCount() != null) {
      pace.addTo(notes);
    }
    boolean publishes = !isTooSmall && findings.values().stream().allMatch(CheckResult::passed);
    if (isHolding || !publishes) {
      notes.put(HELD_SINCE, held.getOrDefault(HELD_SINCE, now.toString()));
    }
    return new Verdict(publishes, notes);
  }

  private List<CheckResult> findingsOf(
      UncheckedCounts tally, RecordRate pace, Progress live, Instant now) {
    List<CheckResult> findings = new ArrayList<>();
    Double maxDead = limits.maxDeadShare();
    if (maxDead != null && tally.read() > 0) {
      findings.add(
          share(
              CheckKind.DEAD_SHARE,
              null,
              tally.dead(),
              tally.read(),
              "records are dead letters",
              maxDead));
    }
    if (tally.rows() > 0) {
      limits
          .maxNullShares()
          .forEach(
              (column, most) ->
                  findings.add(
                      share(
                          CheckKind.NULL_SHARE,
                          column,
                          tally.nullsIn(column),
                          tally.rows(),
                          "rows are null",
                          most)));
    }
    Pipeline.RowCount rowCount = limits.rowCount();
    if (rowCount != null) {
      pace.judge(live.watermark(), rowCount).ifPresent(findings::add);
    }
    Duration freshness = limits.freshness();
    if (freshness != null && tally.read() > 0) {
      JobsProgress.newestEvent(live, topics)
          .ifPresent(
              newest -> {
                Duration age = Duration.between(newest, now);
                findings.add(
                    new CheckResult(
                        CheckKind.FRESHNESS,
                        null,
                        age.compareTo(freshness) <= 0,
                        "the newest event, of %s, was %s s old; the limit is %s s"
                            .formatted(
                                newest,
                                Math.max(0, age.toSeconds()),
                                figure(freshness.toMillis() / 1000.0))));
              });
    }
    return findings;
  }

  /** Whether the file still asks for that check. */
  private boolean isMade(CheckResult finding) {
    return switch (finding.check()) {
      case DEAD_SHARE -> limits.maxDeadShare() != null;
      case NULL_SHARE -> limits.maxNullShares().containsKey(finding.column());
      case ROW_COUNT -> limits.rowCount() != null;
      case FRESHNESS -> limits.freshness() != null;
    };
  }

  private static CheckResult share(
      CheckKind check, @Nullable String column, long part, long all, String what, double most) {
    double share = (double) part / all;
    return new CheckResult(
        check,
        column,
        share <= most,
        String.format(
            Locale.ROOT,
            "%,d of %,d new %s (%s%%); the limit is %s%%",
            part,
            all,
            what,
            figure(100 * share),
            figure(100 * most)));
  }

  static String figure(double number) {
    return BigDecimal.valueOf(number)
        .round(new MathContext(4))
        .stripTrailingZeros()
        .toPlainString();
  }
}
