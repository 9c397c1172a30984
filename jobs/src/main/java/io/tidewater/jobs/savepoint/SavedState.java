package io.tidewater.jobs.savepoint;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.sinks.TableConflictException;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.state.filesystem.AbstractFsCheckpointStorageAccess;
import org.apache.flink.runtime.state.memory.ByteStreamStateHandle;
import org.apache.iceberg.catalog.Catalog;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Checks a savepoint or checkpoint before its job is made. The job checks it again, but by then it
 * has created its tables, and Flink may have refused the state in words of its own.
 */
public final class SavedState {
  private static final Logger LOG = LoggerFactory.getLogger(SavedState.class);

  private SavedState() {}

  /**
   * Refuses state that the job cannot go on from, and changes nothing. What cannot be read from
   * here, as by a client without access to the store, is left to the job.
   *
   * @param role {@code live}, {@code repair} or {@code replay}
   * @param flink the options that the job runs with
   * @throws TableConflictException with the options that have changed
   */
  public static void requireToFit(
      String location, Pipeline pipeline, String role, Catalog catalog, Configuration flink) {
    labelAt(location)
        .ifPresent(
            state ->
                StateLabelOperator.of(pipeline, role, catalog).under(flink).requireToFit(state));
  }

  private static Optional<StateLabel> labelAt(String location) {
    try {
      Optional<byte[]> label = labelBytesAt(location);
      return label.isEmpty() ? Optional.empty() : Optional.of(StateLabel.fromBytes(label.get()));
    } catch (IOException e) {
      LOG.info("Could not look into the state to restore, so the job will: {}", e.toString());
      return Optional.empty();
    }
  }

  private static Optional<byte[]> labelBytesAt(String location) throws IOException {
    try {
      var found = AbstractFsCheckpointStorageAccess.resolveCheckpointPointer(location);
      try (var in =
          new DataInputStream(
              new BufferedInputStream(found.getMetadataHandle().openInputStream()))) {
        return Checkpoints.loadCheckpointMetadata(
                in, SavedState.class.getClassLoader(), found.getExternalPointer())
            .getOperatorStates()
            .stream()
            .filter(
                operator -> operator.getOperatorUid().equals(Optional.of(StateLabelOperator.UID)))
            .map(OperatorState::getCoordinatorState)
            .filter(Objects::nonNull)
            .map(ByteStreamStateHandle::getData)
            .findFirst();
      }
    } catch (RuntimeException e) {
      // Object store clients throw unchecked exceptions of their own.
      throw new IOException(e);
    }
  }
}
