package io.tidewater.sinks.upkeep;

import io.tidewater.sinks.internal.commit.CommitDraft;
import io.tidewater.sinks.internal.commit.StagedOperations;
import io.tidewater.sinks.internal.erasure.ViewRecord;
import io.tidewater.sinks.retry.Retry;
import io.tidewater.sinks.view.ViewProgress;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.exceptions.NotFoundException;

/**
 * Removes from a view all that it has deleted, once its rows have followed an erasure in an input.
 * A query may put a subject in any column and in any form, so nothing is searched for. It works
 * beside the view's job and other purges, and after a crash the next one finishes the work.
 */
public final class ViewPurge {
  /**
   * What a purge did.
   *
   * @param traces sentences on where a subject may be left
   */
  public record Result(Erasure.Removed removed, List<String> traces) {
    String summary() {
      return String.format(
              Locale.ROOT,
              "rewrote %,d files and expired %,d snapshots after an erasure in its inputs",
              removed.filesRewritten(),
              removed.snapshotsExpired())
          + traces.stream().map(trace -> "; " + trace).collect(Collectors.joining());
    }
  }

  /** Another purge, or an expiry, may delete a file that this one is about to read. */
  private static final Retry BESIDE_OTHERS =
      Retry.on(
              failure ->
                  Retry.causes(failure)
                      .anyMatch(
                          cause ->
                              cause instanceof NotFoundException || cause instanceof IOException))
          .atMost(5);

  private final MaintainedTable view;
  private final Path scratch;

  /** Changes nothing yet. The scratch directory takes what does not fit in memory. */
  public ViewPurge(Catalog catalog, String view, Path scratch) {
    this(MaintainedTable.load(catalog, view), scratch);
  }

  ViewPurge(MaintainedTable view, Path scratch) {
    this.view = view;
    this.scratch = scratch;
  }

  /**
   * Whether the view's published rows have followed these erasures, and nothing is staged.
   *
   * @param erasures the count to reach, by the view's name for each input
   */
  public boolean hasPassed(Map<String, Long> erasures) {
    var draft = new CommitDraft(view.table, view.refresh());
    Map<String, Long> reached = reachedIn(draft);
    Set<String> inputs = recordOf(draft.current()).inputs().keySet();
    return erasures.entrySet().stream()
        .filter(needed -> inputs.contains(needed.getKey()))
        .allMatch(
            needed ->
                reached.getOrDefault(needed.getKey(), ViewRecord.Input.NONE) >= needed.getValue());
  }

  /**
   * Purges the view if it has passed an erasure since its last purge, or that is unfinished.
   *
   * @param erasures counts that are known to have been reached by inputs which it no longer reads
   */
  public Result run(Map<String, Long> erasures) {
    view.commit((draft, unused) -> begin(draft, erasures));
    var work = new PurgeSweep(view, scratch);
    List<String> traces = new ArrayList<>();
    ViewRecord record = recordOf(view.refresh());
    // Another purge may begin meanwhile, and this one then does its work too.
    while (record.purge() != null && traces.isEmpty()) {
      long number = record.purges();
      ViewRecord.Purge purge = record.purge();
      traces.addAll(BESIDE_OTHERS.get(() -> goOn(number, purge, work)));
      record = recordOf(view.refresh());
    }
    return new Result(work.removed(), traces);
  }

  /** Sentences on the files in its folder that no purge can vouch for. */
  public List<String> foreignFiles() {
    return view.both().stream()
        .flatMap(kept -> BESIDE_OTHERS.get(() -> PurgedStrays.foreignIn(kept)).stream())
        .toList();
  }

  /** It goes by the table as it was last refreshed, unless that is a view. */
  boolean isDue() {
    if (ViewRecord.of(view.table.properties()).inputs().isEmpty()) {
      return false;
    }
    var draft = new CommitDraft(view.table, view.refresh());
    ViewRecord record = recordOf(draft.current());
    return record.purge() != null || isDue(record, reachedIn(draft), Map.of());
  }

  private static boolean isDue(
      ViewRecord record, Map<String, Long> reached, Map<String, Long> erasures) {
    return reached.entrySet().stream()
        .anyMatch(
            each ->
                Objects.requireNonNull(record.inputs().get(each.getKey())).erasures()
                    < (each.getValue() == ViewRecord.Input.ALL
                        ? erasures.getOrDefault(each.getKey(), ViewRecord.Input.NONE)
                        : each.getValue()));
  }

  /** From this commit on, the views of this one know that its rows have followed an erasure. */
  private void begin(CommitDraft draft, Map<String, Long> erasures) {
    ViewRecord record = recordOf(draft.current());
    Map<String, Long> reached = reachedIn(draft);
    if (isDue(record, reached, erasures)) {
      SortedMap<String, ViewRecord.Input> inputs = new TreeMap<>(record.inputs());
      inputs.replaceAll(
          (name, input) -> input.purgedOf(reached.getOrDefault(name, input.erasures())));
      write(record.purging(inputs, draft.current()), draft);
    }
  }

  /** The erasures of each input that the live rows have followed, as far as that is known. */
  private static Map<String, Long> reachedIn(CommitDraft draft) {
    Map<String, Long> reached = new HashMap<>();
    ViewProgress progress = ViewProgress.of(draft.table()).orElse(null);
    if (progress == null || StagedOperations.isStaged(draft.realBase())) {
      return reached;
    }
    recordOf(draft.current())
        .inputs()
        .forEach(
            (name, input) -> {
              ViewProgress.Input at = progress.inputs().get(name);
              if (at != null && progress.generation() >= input.first()) {
                reached.put(name, at.erasures());
              } else if (at == null && progress.generation() >= input.last()) {
                reached.put(name, ViewRecord.Input.ALL);
              }
            });
    return reached;
  }

  private List<String> goOn(long number, ViewRecord.Purge purge, PurgeSweep work) {
    if (!purge.isRewritten()) {
      if (!work.rewrite(purge.sequence())) {
        return List.of(view.name + ": other commits kept its files from being rewritten");
      }
      change(number, (record, head) -> record.with(ViewRecord.Purge.at(head, true)));
      return List.of();
    }
    List<String> traces = work.expire(purge.sequence());
    if (traces.isEmpty()) {
      traces =
          work.deleteStrays(
              purge.sequence(),
              () -> change(number, (record, head) -> record.with(purge.fenced())));
    }
    if (traces.isEmpty()) {
      change(number, (record, head) -> record.purged());
    }
    return traces;
  }

  /** Commits nothing, and returns false, if that purge is over or a later one has begun. */
  private boolean change(long number, BiFunction<ViewRecord, TableMetadata, ViewRecord> change) {
    return view.commit(
        (draft, unused) -> {
          ViewRecord record = recordOf(draft.current());
          if (record.purges() == number && record.purge() != null) {
            write(change.apply(record, draft.current()), draft);
          }
        });
  }

  private void write(ViewRecord record, CommitDraft draft) {
    record.writeTo(draft.table());
    // A REST catalog would let another commit pass a change of properties alone.
    view.carrying(draft, draft.table().newAppend());
  }

  private static ViewRecord recordOf(TableMetadata view) {
    return ViewRecord.of(view.properties());
  }
}
