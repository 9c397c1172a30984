package io.tidewater.jobs.publish;

import static java.util.stream.Collectors.joining;

import io.tidewater.jobs.progress.PipelineProgress;
import io.tidewater.sinks.Staging;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * Whether a table holds data back from {@code main}, and why.
 *
 * @param hasDiverged whether another engine has changed {@code main} since, so that it can only be
 *     discarded
 * @param heldSince null if nothing is held, or if that is not known
 * @param unjudged how many records or rows wait for {@code min-records}
 * @param findings if nothing is held, one that failed was overridden by force
 */
public record Publication(
    boolean isHolding,
    boolean hasDiverged,
    @Nullable Instant heldSince,
    long unjudged,
    List<CheckResult> findings) {

  /** What the checks before publishing say; empty if there are none, and nothing is staged. */
  public static Optional<Publication> of(PipelineProgress progress) {
    Table table = progress.table();
    return table != null
            && (progress.pipeline().target().publish() != null || Staging.isHolding(table))
        ? Optional.of(of(table))
        : Optional.empty();
  }

  /** As of the table's last refresh. */
  public static Publication of(Table table) {
    boolean isHolding = Staging.isHolding(table);
    Map<String, String> notes = Staging.notes(table);
    String since = isHolding ? notes.get(PublishChecks.HELD_SINCE) : null;
    return new Publication(
        isHolding,
        Staging.hasDiverged(table),
        since == null ? null : Instant.parse(since),
        isHolding ? new UncheckedCounts(notes).size() : 0,
        CheckResult.in(notes));
  }

  /** The findings that keep {@code main} where it is. */
  public List<CheckResult> failures() {
    return findings.stream().filter(finding -> isHolding && !finding.passed()).toList();
  }

  /** Whether {@code main} stays where it is until someone acts, or fresh data comes. */
  public boolean isBlocked() {
    return hasDiverged || !failures().isEmpty();
  }

  /** Why data is held back, in a few words; empty if none is. */
  public Optional<String> reason() {
    if (!isHolding) {
      return Optional.empty();
    }
    Stream<String> causes =
        Stream.concat(
            failures().stream().map(finding -> finding.title() + " failed: " + finding.text()),
            hasDiverged
                ? Stream.of("another engine has changed main, so it can only be discarded")
                : Stream.empty());
    return Optional.of(
        isBlocked()
            ? causes.collect(joining("; "))
            : unjudged > 0
                ? "it has only " + unjudged + " records, fewer than publish.min-records"
                : "no check has judged it");
  }
}
