package io.tidewater.jobs.savepoint;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.TargetKind;
import io.tidewater.operators.rollup.StateShape;
import io.tidewater.sinks.TableConflictException;
import io.tidewater.streams.progress.ProgressKeys;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.configuration.StateBackendOptions;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.types.StringValue;

/**
 * What a job's Flink state was made for: all that must stay as it is and that no table records.
 *
 * @param role live, repair or replay
 * @param events a rollup's events or a history's changes; else the table again
 * @param repairTopic as the file names it, whether or not the job uses it
 * @param holds whether the state can account for events that only that topic has
 * @param backend empty if the job has no keyed state, and so takes any
 * @param windows the {@link StateShape} of its open windows; empty if it has none
 */
record StateLabel(
    String role,
    String job,
    TableId table,
    TableId events,
    String repairTopic,
    boolean holds,
    String backend,
    int maxParallelism,
    String windows)
    implements Serializable {
  private static final int VERSION = 1;

  static StateLabel of(
      Pipeline pipeline, String role, TableId table, TableId events, ReadableConfig flink) {
    boolean isLive = role.equals(ProgressKeys.LIVE);
    TargetKind kind = pipeline.target().kind();
    String windows =
        isLive
            ? kind.match(
                ingest -> "", upsert -> "", rollup -> StateShape.of(rollup.spec()), history -> "")
            : "";
    return new StateLabel(
        role,
        kind.word(),
        table,
        events,
        pipeline.late().topic(),
        !isLive || pipeline.late().policy() == Pipeline.Late.Policy.HOLD,
        windows.isEmpty() ? "" : backendOf(flink),
        flink.get(PipelineOptions.MAX_PARALLELISM),
        windows);
  }

  /**
   * Refuses state with that label, unless this job can go on from it.
   *
   * @throws TableConflictException with the options that have changed
   */
  void requireToFit(StateLabel state) {
    List<String> differences = differencesFrom(state);
    if (!differences.isEmpty()) {
      throw new TableConflictException(
          "Flink's state does not fit this job:\n  "
              + String.join("\n  ", differences)
              + "\nNo row was written. Undo the change, or start without Flink state (--from-table), to resume from the offsets in the table."
              + (table.name().equals(state.table.name())
                  ? ""
                  : " If the state is that of a second pipeline with the same name, change this one's name instead, or the two would share checkpoints, a consumer group and side topics."));
    }
  }

  private List<String> differencesFrom(StateLabel state) {
    if (!role.equals(state.role)) {
      return List.of(
          "it belongs to the %s job, and this is the %s job".formatted(state.role, role));
    }
    if (!job.equals(state.job)) {
      return List.of(changed("job", state.job, job));
    }
    List<String> differences = new ArrayList<>();
    compare("table.name", state.table, table, differences);
    if (!events.equals(table)) {
      compare(
          job.equals("rollup") ? "rollup.events-table" : "history.changes-table",
          state.events,
          events,
          differences);
    }
    if (state.holds && !repairTopic.equals(state.repairTopic)) {
      differences.add(
          changed("late.topic, whose default follows name,", state.repairTopic, repairTopic));
    }
    if (!backend.equals(state.backend)) {
      differences.add(changed(StateBackendOptions.STATE_BACKEND.key(), state.backend, backend));
    }
    if (!windows.equals(state.windows)) {
      differences.add(changed("rollup", "[" + state.windows + "]", "[" + windows + "]"));
    }
    if (maxParallelism != state.maxParallelism) {
      differences.add(
          changed(PipelineOptions.MAX_PARALLELISM.key(), state.maxParallelism, maxParallelism));
    }
    return differences;
  }

  private static void compare(String option, TableId then, TableId now, List<String> differences) {
    if (!now.uuid().equals(then.uuid())) {
      differences.add(
          now.name().equals(then.name())
              ? "%s is not the table that it was: it was dropped, or catalog names another catalog"
                  .formatted(now.name())
              : changed(option, then.name(), now.name()) + ", which is another table");
    }
  }

  private static String changed(String option, Object then, Object now) {
    return "%s was %s, and is now %s".formatted(option, then, now);
  }

  /** A backend may also be given by the name of its factory's class. */
  static String backendOf(ReadableConfig flink) {
    String name = flink.get(StateBackendOptions.STATE_BACKEND).toLowerCase(Locale.ROOT);
    return Stream.of("rocksdb", "hashmap", "forst").filter(name::contains).findFirst().orElse(name);
  }

  byte[] toBytes() throws IOException {
    DataOutputSerializer out = new DataOutputSerializer(256);
    out.writeInt(VERSION);
    for (String text :
        List.of(role, job, table.name(), table.uuid(), events.name(), events.uuid(), repairTopic)) {
      out.writeUTF(text);
    }
    out.writeBoolean(holds);
    out.writeUTF(backend);
    out.writeInt(maxParallelism);
    StringValue.writeString(windows, out);
    return out.getCopyOfBuffer();
  }

  static StateLabel fromBytes(byte[] bytes) throws IOException {
    DataInputDeserializer in = new DataInputDeserializer(bytes);
    int version = in.readInt();
    if (version != VERSION) {
      throw new TableConflictException(
          "Flink's state has format version %d, and this release reads only %d. Use the release that made it, or start without Flink state (--from-table)."
              .formatted(version, VERSION));
    }
    return new StateLabel(
        in.readUTF(),
        in.readUTF(),
        new TableId(in.readUTF(), in.readUTF()),
        new TableId(in.readUTF(), in.readUTF()),
        in.readUTF(),
        in.readBoolean(),
        in.readUTF(),
        in.readInt(),
        StringValue.readString(in));
  }
}
