package io.tidewater.cli.many.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.cli.testing.ManyTables;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TableProgress;
import io.tidewater.sinks.progress.TopicPosition;
import io.tidewater.streams.progress.Counts;
import io.tidewater.streams.progress.Cut;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.StaticTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;

/**
 * Every batch that some tables ever had, also those that were rolled back, and the cuts they note.
 */
final class NotedCuts {
  private final Map<ModelTable, List<Progress>> batches = new LinkedHashMap<>();

  NotedCuts(ManyTables many, List<ModelTable> tables) {
    for (ModelTable table : tables) {
      Catalogs.find(many.catalog(), table.name())
          .ifPresent(found -> batches.put(table, batchesOf(found)));
    }
  }

  /**
   * Tries each digest on the batches from around its time. Any that match must have exactly the
   * records before one set of offsets. Returns the matches.
   */
  List<Map<String, Progress.LastBatch>> verify(List<SentRecord> sent) {
    Set<Cut> cuts =
        batches.values().stream()
            .flatMap(List::stream)
            .flatMap(progress -> Cut.in(progress).stream())
            .filter(cut -> !cut.digest().isEmpty())
            .collect(Collectors.toSet());
    List<Map<String, Progress.LastBatch>> matches = new ArrayList<>();
    for (Cut cut : cuts) {
      for (Map<ModelTable, Progress> choice : choicesAround(cut)) {
        Map<String, Progress.LastBatch> named = new HashMap<>();
        choice.forEach((table, progress) -> named.put(table.name(), progress.batch()));
        if (Cut.digestOf(named).equals(cut.digest())) {
          requireOneCut(cut, choice, sent);
          matches.add(named);
        }
      }
    }
    return matches;
  }

  private static void requireOneCut(
      Cut cut, Map<ModelTable, Progress> choice, List<SentRecord> sent) {
    Map<String, TopicPosition> furthest = new HashMap<>();
    for (Progress progress : choice.values()) {
      progress.topics().forEach((name, own) -> furthest.merge(name, own, NotedCuts::further));
    }
    choice.forEach(
        (table, progress) -> {
          if (progress.batch().number() > 0) {
            assertThat(
                    progress.counts().getOrDefault(Counts.ACCEPTED, 0L)
                        + progress.counts().getOrDefault(Counts.HELD, 0L))
                .as("the records of %s at %s, which is %s", table.name(), cut, furthest)
                .isEqualTo(table.taken(table.read(sent, furthest)).size());
          }
        });
  }

  private static TopicPosition further(TopicPosition one, TopicPosition other) {
    Map<Integer, Long> offsets = new HashMap<>(one.offsets());
    other.offsets().forEach((partition, offset) -> offsets.merge(partition, offset, Math::max));
    return new TopicPosition(one.id(), one.epoch(), offsets);
  }

  /** For each table, the last two batches up to the cut and the first one after it. */
  private List<Map<ModelTable, Progress>> choicesAround(Cut cut) {
    List<Map<ModelTable, Progress>> choices = List.of(Map.of());
    for (var table : batches.entrySet()) {
      List<Progress> all = table.getValue();
      int upTo =
          (int) all.stream().filter(one -> Cut.in(one).map(Cut::at).orElse(0L) <= cut.at()).count();
      List<Map<ModelTable, Progress>> longer = new ArrayList<>();
      for (Progress one : all.subList(Math.max(0, upTo - 2), Math.min(all.size(), upTo + 1))) {
        for (Map<ModelTable, Progress> choice : choices) {
          Map<ModelTable, Progress> more = new HashMap<>(choice);
          more.put(table.getKey(), one);
          longer.add(more);
        }
      }
      choices = longer;
    }
    return choices;
  }

  private static List<Progress> batchesOf(Table table) {
    TableMetadata metadata = ((HasTableOperations) table).operations().current();
    Map<String, Progress> byId = new LinkedHashMap<>();
    byId.put(Progress.NONE.batch().id(), Progress.NONE);
    for (Snapshot snapshot : table.snapshots()) {
      TableMetadata then =
          TableMetadata.buildFrom(metadata)
              .setBranchSnapshot(snapshot.snapshotId(), SnapshotRef.MAIN_BRANCH)
              .discardChanges()
              .build();
      Progress progress =
          TableProgress.of(
              new BaseTable(
                  new StaticTableOperations(then, table.io(), table.locationProvider()),
                  table.name()),
              TableProgress.LIVE);
      byId.putIfAbsent(progress.batch().id(), progress);
    }
    return List.copyOf(byId.values());
  }
}
