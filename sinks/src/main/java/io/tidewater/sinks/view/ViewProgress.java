package io.tidewater.sinks.view;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.sinks.Staging;
import io.tidewater.sinks.internal.changes.InputStep;
import io.tidewater.sinks.model.ViewDefinition;
import io.tidewater.sinks.progress.Advance;
import io.tidewater.sinks.progress.OffsetRange;
import io.tidewater.sinks.progress.Progress;
import io.tidewater.sinks.progress.TableProgress;
import io.tidewater.sinks.progress.TopicPosition;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * What a snapshot of a view was computed from.
 *
 * @param build a random id of the Flink state that computed it
 * @param generation how often the view has been computed afresh
 * @param step how often the build has moved on, from 1
 * @param inputs by the table's name
 */
public record ViewProgress(
    String build, int generation, long step, SortedMap<String, Input> inputs) {
  /** Steps are stored as offsets, so the committer refuses any that does not follow the table's. */
  private static final String STEPS = ViewDefinition.STEPS;

  private static final String INPUTS = "inputs.v1";

  /**
   * Where an input was.
   *
   * @param snapshot null if it had none
   * @param erasures how many erasures had left its live files
   */
  public record Input(@Nullable Long snapshot, @Nullable Instant watermark, long erasures) {}

  /** Of the table's current snapshot; empty if the view has not been computed yet. */
  public static Optional<ViewProgress> of(Table table) {
    return of(TableProgress.of(table, TableProgress.LIVE));
  }

  /** The same, from the progress of the view's job. */
  public static Optional<ViewProgress> of(Progress progress) {
    TopicPosition steps = progress.topics().get(STEPS);
    String noted = progress.notes().get(INPUTS);
    if (steps == null || noted == null) {
      return Optional.empty();
    }
    SortedMap<String, Input> inputs = new TreeMap<>();
    for (String input : noted.split(",", -1)) {
      String[] fields = input.split(":", -1);
      inputs.put(
          URLDecoder.decode(fields[0], UTF_8),
          new Input(
              fields[1].isEmpty() ? null : Long.valueOf(fields[1]),
              fields[2].isEmpty() ? null : Instant.ofEpochMilli(Long.parseLong(fields[2])),
              Long.parseLong(fields[3])));
    }
    return Optional.of(
        new ViewProgress(steps.id(), steps.epoch(), steps.offsets().getOrDefault(0, 0L), inputs));
  }

  /** The generation of a new build. No commit of an earlier one can land after this call. */
  public static int nextGeneration(Table table) {
    Table written = Staging.view(table);
    TableProgress.fence(written);
    return of(written).map(ViewProgress::generation).orElse(0) + 1;
  }

  static Advance advanceTo(InputStep step) {
    String noted =
        Arrays.stream(step.inputs())
            .map(
                input ->
                    String.join(
                        ":",
                        URLEncoder.encode(input.table(), UTF_8),
                        Objects.toString(input.snapshot(), ""),
                        Objects.toString(input.watermark(), ""),
                        Long.toString(input.erasures())))
            .collect(Collectors.joining(","));
    return new Advance(
        Map.of(STEPS, new TopicPosition(step.build(), step.generation(), Map.of(0, 0L))),
        List.of(new OffsetRange(STEPS, 0, step.number() - 1, step.number())),
        Map.of(),
        List.of(),
        Map.of(),
        step.kind() == InputStep.Kind.MUTED ? Map.of() : Map.of(INPUTS, noted));
  }
}
