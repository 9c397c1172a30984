package io.tidewater.jobs.erase;

import io.tidewater.sinks.Staging;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.model.TombstoneTable;
import io.tidewater.sinks.upkeep.Erasure;
import io.tidewater.sinks.upkeep.ViewPurge;
import io.tidewater.sinks.view.DependentViews;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.Catalog;
import org.jspecify.annotations.Nullable;

/** The part of an erasure that concerns the views of its tables, and the views of those. */
final class ViewErasure {
  private static final Duration MARGIN = Duration.ofSeconds(30);
  private static final Duration POLL = Duration.ofMillis(250);

  /**
   * What became of one view.
   *
   * @param traces where a subject may be left; none if it was purged
   */
  record OfView(
      String name, Erasure.Removed removed, List<String> traces, boolean droppedCheckpoints) {}

  /** The views, and the parts of the catalog in which others may have been missed. */
  record Outcome(List<OfView> views, Set<String> notSearched) {}

  private final Catalog catalog;
  private final List<String> tables;
  private final Path scratch;
  private final DependentViews search;
  private final Map<String, OfView> done = new LinkedHashMap<>();

  /** Those whose live rows may still have a subject. */
  private final Set<String> behind = new HashSet<>();

  ViewErasure(Catalog catalog, List<String> tables, Path scratch) {
    this.catalog = catalog;
    this.tables =
        tables.stream()
            .flatMap(table -> Stream.of(table, table + TombstoneTable.SUFFIX))
            .filter(table -> Catalogs.find(catalog, table).isPresent())
            .toList();
    this.scratch = scratch;
    this.search = new DependentViews(catalog);
  }

  /** Their names, each after those of the views that it reads. */
  List<String> views() {
    return List.copyOf(inputsOfViews().keySet());
  }

  /** For once the subjects have left the tables. */
  Outcome purge(Erase.Host host) throws IOException, InterruptedException {
    // A new view may meanwhile have read one that had yet to follow.
    for (int known = -1; known < done.size(); ) {
      known = done.size();
      for (Map.Entry<String, Set<String>> view : inputsOfViews().entrySet()) {
        if (!done.containsKey(view.getKey())) {
          purge(view.getKey(), view.getValue(), host);
        }
      }
    }
    return new Outcome(List.copyOf(done.values()), search.closed());
  }

  private void purge(String view, Set<String> inputs, Erase.Host host)
      throws IOException, InterruptedException {
    DependentViews.Reader reader = null;
    Map<String, Long> erasures = new HashMap<>();
    for (String input : inputs) {
      for (DependentViews.Reader each : search.of(input)) {
        if (each.view().equals(view)) {
          reader = each;
          each.erasures()
              .forEach(
                  (name, count) ->
                      erasures.put(name, behind.contains(input) ? Long.MAX_VALUE : count));
        }
      }
    }
    if (reader == null) {
      return;
    }
    var purge = new ViewPurge(catalog, view, scratch);
    boolean mayRun = host.mayViewBeRunning(reader.pipeline());
    String first = inputs.stream().filter(behind::contains).findFirst().orElse(null);
    Duration patience = reader.interval().multipliedBy(2).plus(MARGIN);
    if (mayRun && first == null) {
      await(reader, () -> purge.hasPassed(erasures), patience, host);
    }
    // What it has passed is purged in any case.
    boolean hasPassed = purge.hasPassed(erasures);
    ViewPurge.Result result = purge.run(erasures);
    List<String> traces = new ArrayList<>(result.traces());
    traces.addAll(purge.foreignFiles());
    if (!hasPassed) {
      behind.add(view);
      traces.add(whyBehind(reader, first, mayRun ? patience : null));
    }
    boolean dropped = !hasPassed && host.dropViewCheckpoints(reader.pipeline());
    done.put(view, new OfView(view, result.removed(), traces, dropped));
  }

  private String whyBehind(
      DependentViews.Reader reader, @Nullable String first, @Nullable Duration waited) {
    String view = reader.view() + ": this view may still hold a subject, because ";
    if (Catalogs.find(catalog, reader.view()).filter(Staging::isHolding).isPresent()) {
      return view + "it has staged data. Publish or discard that, and erase again";
    }
    if (first != null) {
      return view
          + "it reads %s. Let pipeline %s catch up after that view, and erase again"
              .formatted(first, reader.pipeline());
    }
    return view
        + (waited == null
            ? "its job is not running"
            : "it has not followed within %d s".formatted(waited.toSeconds()))
        + ". Let pipeline %s catch up, as with `tidewater run --until-caught-up`, or drop the view, and erase again"
            .formatted(reader.pipeline());
  }

  private static void await(
      DependentViews.Reader reader, BooleanSupplier hasPassed, Duration patience, Erase.Host host)
      throws InterruptedException {
    if (hasPassed.getAsBoolean()) {
      return;
    }
    host.note(
        "Waiting up to %d s for view %s to follow.".formatted(patience.toSeconds(), reader.view()));
    long start = System.nanoTime();
    do {
      Thread.sleep(Math.max(POLL.toMillis(), reader.interval().toMillis() / 30));
    } while (!hasPassed.getAsBoolean()
        && System.nanoTime() - start < patience.toNanos()
        && host.mayViewBeRunning(reader.pipeline()));
  }

  /** Each view with the erased tables and the views that it reads, and after those. */
  private Map<String, Set<String>> inputsOfViews() {
    Map<String, Set<String>> inputs = new HashMap<>();
    Deque<String> order = new ArrayDeque<>();
    tables.forEach(table -> visit(table, inputs, order));
    Map<String, Set<String>> sorted = new LinkedHashMap<>();
    order.forEach(view -> sorted.put(view, Objects.requireNonNull(inputs.get(view))));
    return sorted;
  }

  private void visit(String table, Map<String, Set<String>> inputs, Deque<String> order) {
    for (DependentViews.Reader reader : search.of(table)) {
      boolean isNew = !inputs.containsKey(reader.view());
      inputs.computeIfAbsent(reader.view(), view -> new TreeSet<>()).add(table);
      if (isNew) {
        visit(reader.view(), inputs, order);
        order.addFirst(reader.view());
      }
    }
  }
}
