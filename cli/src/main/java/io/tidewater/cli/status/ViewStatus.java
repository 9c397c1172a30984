package io.tidewater.cli.status;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.tidewater.jobs.health.Plurals;
import io.tidewater.jobs.health.ViewChecks;
import io.tidewater.jobs.pipeline.ViewPipeline;
import io.tidewater.jobs.progress.InputLag;
import io.tidewater.jobs.publish.Publication;
import io.tidewater.jobs.view.ConnectedView;
import io.tidewater.sinks.Staging;
import io.tidewater.sinks.catalog.Catalogs;
import io.tidewater.sinks.progress.TableProgress;
import io.tidewater.sinks.view.ViewProgress;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.jspecify.annotations.Nullable;

/**
 * The status of a view, for people and for programs. Fields may be added, but never renamed or
 * removed.
 */
public final class ViewStatus {
  private final ViewPipeline view;
  private final @Nullable Table table;
  private final Map<String, ViewProgress.Input> inputs;
  private final Map<String, InputLag> lags = new TreeMap<>();

  /** Loads the view's table and its inputs. */
  public ViewStatus(ConnectedView open) throws InterruptedException {
    this.view = open.pipeline();
    this.table = open.table().orElse(null);
    this.inputs = inputsOf(table);
    Catalog catalog = open.catalog();
    inputs.forEach(
        (name, reached) ->
            Catalogs.find(catalog, name)
                .ifPresent(input -> lags.put(name, InputLag.of(name, input, reached.snapshot()))));
  }

  /** Reads the table's manifests. Null if there is no table. */
  public @Nullable HealthStatus health() {
    return table == null
        ? null
        : new HealthStatus(
            ViewChecks.of(view, table, List.copyOf(lags.values()), Instant.now()),
            KafkaStatus.UNKNOWN);
  }

  /** Empty if the file has no checks, and nothing is staged. */
  public Optional<Publication> publication() {
    return Optional.ofNullable(table)
        .filter(found -> view.publish() != null || Staging.isHolding(found))
        .map(Publication::of);
  }

  public String text(@Nullable HealthStatus health) {
    List<String> lines = StatusText.linesOfTable(view.table().name(), table);
    lines.add(StatusText.line("Watermark", Objects.toString(watermark(), "none")));
    inputs.forEach(
        (name, reached) ->
            lines.add(
                StatusText.line(
                    "Input",
                    "%s %s, %s"
                        .formatted(
                            name,
                            reached.snapshot() == null
                                ? "before its first snapshot"
                                : "at snapshot " + reached.snapshot(),
                            behind(lags.get(name))))));
    publication().ifPresent(publication -> lines.add(publishText(publication)));
    if (health != null) {
      lines.add(health.text());
    }
    return String.join("\n", lines);
  }

  public String json(@Nullable HealthStatus health) {
    ObjectNode json = StatusJson.ofTable(view.table().name(), table);
    json.put("watermark", Objects.toString(watermark(), null));
    putInputs(inputs, json);
    ObjectNode behind = json.putObject("behind");
    lags.forEach(
        (name, lag) ->
            behind
                .putObject(name)
                .put("snapshots", lag.snapshots())
                .put("since", lag.since().map(Instant::toString).orElse(null)));
    json.set("publish", publication().map(this::publishJson).orElse(null));
    if (health != null) {
      health.put(json);
    }
    return json.toString();
  }

  public String publishText(Publication publication) {
    return String.join("\n", PublishStatus.lines(publication, "newer rows are"));
  }

  public ObjectNode publishJson(Publication publication) {
    ObjectNode json = PublishStatus.json(publication);
    putInputs(inputsOf(table == null ? null : Staging.view(table)), json.putObject("staged"));
    return json;
  }

  /** The table's own never goes back, and so may be left from before a rebuild or a rollback. */
  private @Nullable Instant watermark() {
    Instant stored = table == null ? null : TableProgress.of(table, TableProgress.LIVE).watermark();
    return stored == null
        ? null
        : inputs.values().stream()
            .flatMap(input -> Stream.ofNullable(input.watermark()))
            .reduce(stored, BinaryOperator.minBy(Comparator.naturalOrder()));
  }

  private static Map<String, ViewProgress.Input> inputsOf(@Nullable Table table) {
    return Optional.ofNullable(table)
        .flatMap(ViewProgress::of)
        .<Map<String, ViewProgress.Input>>map(ViewProgress::inputs)
        .orElse(Map.of());
  }

  private static void putInputs(Map<String, ViewProgress.Input> inputs, ObjectNode json) {
    ObjectNode snapshots = json.putObject("inputs");
    inputs.forEach((name, reached) -> snapshots.put(name, reached.snapshot()));
  }

  private static String behind(@Nullable InputLag lag) {
    if (lag == null) {
      return "which no longer exists";
    }
    return lag.since()
        .map(since -> Plurals.count(lag.snapshots(), "snapshot") + " behind, since " + since)
        .orElse("up to date");
  }
}
