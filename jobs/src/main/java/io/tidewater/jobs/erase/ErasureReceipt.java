package io.tidewater.jobs.erase;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.sinks.upkeep.Erasure;
import java.io.IOException;
import java.io.StringWriter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What an {@link Erase} did. It holds the subjects only as keyed hashes. */
public final class ErasureReceipt {
  record Times(Instant started, Instant banned, Instant finished) {}

  record OfTable(String name, Erasure.Removed removed, Erasure.Proof proof) {}

  /** What became of the jobs' checkpoints, which may name a file that was deleted. */
  enum Checkpoints {
    KEPT,
    DROPPED,
    UNUSABLE
  }

  private final ErasureScope scope;
  private final List<String> hashes;
  private final Times times;
  private final List<OfTable> tables;
  private final ViewErasure.Outcome views;
  private final SideTopicErasure.Outcome sides;
  private final Checkpoints checkpoints;

  ErasureReceipt(
      ErasureScope scope,
      List<String> hashes,
      Times times,
      List<OfTable> tables,
      ViewErasure.Outcome views,
      SideTopicErasure.Outcome sides,
      Checkpoints checkpoints) {
    this.scope = scope;
    this.hashes = List.copyOf(hashes);
    this.times = times;
    this.tables = List.copyOf(tables);
    this.views = views;
    this.sides = sides;
    this.checkpoints = checkpoints;
  }

  /** Where the proof still found a subject. Empty if it passed. */
  public List<String> traces() {
    List<String> traces = new ArrayList<>();
    tables.forEach(table -> traces.addAll(table.proof.traces()));
    views.views().forEach(view -> traces.addAll(view.traces()));
    traces.addAll(sides.traces());
    return traces;
  }

  /** Whether this call found nothing to remove, as with a mistyped value. */
  public boolean isEmpty() {
    return sides.records() == 0
        && tables.stream()
            .map(OfTable::removed)
            .allMatch(
                removed ->
                    removed.filesRewritten() + removed.filesDeleted() + removed.snapshotsExpired()
                        == 0);
  }

  /** What the user must do before a job runs again, if anything. */
  public Optional<String> action() {
    return checkpoints == Checkpoints.UNUSABLE
        ? Optional.of(
            "A file that awaited its commit may have been deleted. Restart any job that is stopped or failing with --from-table.")
        : Optional.empty();
  }

  /** One line. Fields may be added, but never renamed or removed. */
  public String toJson() throws IOException {
    var text = new StringWriter();
    try (JsonGenerator json = new JsonFactory().createGenerator(text)) {
      json.writeStartObject();
      json.writeStringField("pipeline", scope.settings().name());
      writeList("tables", tables.stream().map(OfTable::name).toList(), json);
      writeList("tables_without_column", scope.passedOver(), json);
      json.writeStringField("column", scope.targets().get(0).column.name());
      writeList("hashes", hashes, json);
      json.writeStringField("started_at", times.started.toString());
      json.writeStringField("banned_at", times.banned.toString());
      json.writeStringField("finished_at", times.finished.toString());
      writeRemoved(json);
      writeViews(json);
      json.writeObjectFieldStart("proof");
      json.writeBooleanField("passed", traces().isEmpty());
      json.writeNumberField(
          "files_decoded", tables.stream().mapToLong(table -> table.proof.filesDecoded()).sum());
      writeList("traces", traces(), json);
      json.writeEndObject();
      json.writeBooleanField("checkpoints_dropped", checkpoints == Checkpoints.DROPPED);
      json.writeStringField("action", action().orElse(null));
      writeList("out_of_reach", outOfReach(), json);
      json.writeEndObject();
    }
    return text.toString();
  }

  static Erasure.Removed sum(Erasure.Removed one, Erasure.Removed other) {
    return new Erasure.Removed(
        one.rows() + other.rows(),
        one.mentions() + other.mentions(),
        one.filesRewritten() + other.filesRewritten(),
        one.snapshotsExpired() + other.snapshotsExpired(),
        one.filesDeleted() + other.filesDeleted(),
        one.pendingFilesDeleted() + other.pendingFilesDeleted());
  }

  private void writeRemoved(JsonGenerator json) throws IOException {
    Erasure.Removed all =
        tables.stream().map(OfTable::removed).reduce(ErasureReceipt::sum).orElseThrow();
    json.writeObjectFieldStart("removed");
    json.writeNumberField("rows", all.rows());
    json.writeNumberField("mentions", all.mentions());
    json.writeNumberField("files_rewritten", all.filesRewritten());
    json.writeNumberField("snapshots_expired", all.snapshotsExpired());
    json.writeNumberField("files_deleted", all.filesDeleted());
    json.writeNumberField("pending_files_deleted", all.pendingFilesDeleted());
    json.writeNumberField("side_records", sides.records());
    json.writeEndObject();
  }

  private void writeViews(JsonGenerator json) throws IOException {
    json.writeArrayFieldStart("views");
    for (ViewErasure.OfView view : views.views()) {
      json.writeStartObject();
      json.writeStringField("table", view.name());
      json.writeBooleanField("purged", view.traces().isEmpty());
      json.writeNumberField("files_rewritten", view.removed().filesRewritten());
      json.writeNumberField("snapshots_expired", view.removed().snapshotsExpired());
      json.writeNumberField("files_deleted", view.removed().filesDeleted());
      json.writeBooleanField("checkpoints_dropped", view.droppedCheckpoints());
      json.writeEndObject();
    }
    json.writeEndArray();
  }

  private List<String> outOfReach() {
    List<String> places = new ArrayList<>();
    List<Pipeline> pipelines = scope.targets().stream().map(target -> target.pipeline).toList();
    pipelines.stream()
        .flatMap(pipeline -> pipeline.source().topics().stream())
        .distinct()
        .forEach(topic -> places.add("Source topic " + topic));
    places.addAll(scope.outOfReach());
    if (scope.targets().stream().anyMatch(TargetErasure::namesTable)) {
      places.add("The names and properties of the tables that this column's field names");
    }
    if (!views.views().isEmpty()) {
      places.add("What the views take from their other inputs");
    }
    views
        .notSearched()
        .forEach(
            place ->
                places.add(
                    "Views in %s, which could not be searched, unless they have marked their inputs"
                        .formatted(place)));
    places.add("Side-topic records of other pipelines");
    places.add("The brokers' disks, until Kafka deletes the segments that were trimmed");
    places.add("Flink checkpoints and savepoints, and the jobs' working files");
    places.add("Copies downstream, backups, and old versions that the storage keeps");
    places.add("The same value in other columns, or as part of a longer text");
    for (Pipeline pipeline : pipelines) {
      if (pipeline.target().isAggregated()) {
        places.add(
            "The aggregates that the events went into, in the rows that remain in "
                + pipeline.target().table().name());
      }
    }
    return places;
  }

  private static void writeList(String name, List<String> items, JsonGenerator json)
      throws IOException {
    json.writeArrayFieldStart(name);
    for (String item : items) {
      json.writeString(item);
    }
    json.writeEndArray();
  }
}
