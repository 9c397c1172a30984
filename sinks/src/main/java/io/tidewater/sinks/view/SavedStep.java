package io.tidewater.sinks.view;

import io.tidewater.sinks.Staging;
import io.tidewater.sinks.internal.flink.changes.Followed;
import java.io.IOException;
import java.util.Collection;
import java.util.Optional;
import org.apache.flink.annotation.Internal;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.core.fs.FSDataInputStream;
import org.apache.flink.core.io.SimpleVersionedSerialization;
import org.apache.flink.core.memory.DataInputViewStreamWrapper;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.state.OperatorStateHandle;
import org.apache.iceberg.Table;

/** How far a view's job had come in a checkpoint or savepoint. See {@link ViewProgress}. */
@Internal
public record SavedStep(String build, int generation, long step) {
  /** Under this name Flink keeps the splits of a source's reader. */
  private static final String SPLITS = "SourceReaderState";

  /**
   * Reads it from the state of a view's operators; empty if none of them has a step.
   *
   * @throws IOException if the state's files cannot be read
   */
  public static Optional<SavedStep> among(Collection<OperatorState> operators) throws IOException {
    for (OperatorState operator : operators) {
      for (OperatorSubtaskState task : operator.getStates()) {
        for (OperatorStateHandle handle : task.getManagedOperatorState()) {
          OperatorStateHandle.StateMetaInfo splits =
              handle.getStateNameToPartitionOffsets().get(SPLITS);
          if (splits != null && splits.getOffsets().length > 0) {
            return Optional.of(read(handle, splits.getOffsets()[0]));
          }
        }
      }
    }
    return Optional.empty();
  }

  /** Whether the table is at this step, or at the one before and awaits the state's commit. */
  public boolean continues(Table table) {
    Table written = Staging.view(table);
    ViewProgress now = ViewProgress.of(written).orElse(null);
    boolean isSameBuild = now != null && now.build().equals(build);
    long reached = now != null && isSameBuild ? now.step() : 0;
    if (!isSameBuild && generation != (now == null ? 0 : now.generation()) + 1) {
      return false;
    }
    return step == reached
        ? isSameBuild
        : step == reached + 1 && !ViewLineage.hasUndone(written, build, step);
  }

  private static SavedStep read(OperatorStateHandle handle, long offset) throws IOException {
    try (FSDataInputStream in = handle.openInputStream()) {
      in.seek(offset);
      Followed state =
          SimpleVersionedSerialization.readVersionAndDeSerialize(
              new Followed.Format(),
              BytePrimitiveArraySerializer.INSTANCE.deserialize(
                  new DataInputViewStreamWrapper(in)));
      return new SavedStep(state.build(), state.generation(), state.step());
    }
  }
}
