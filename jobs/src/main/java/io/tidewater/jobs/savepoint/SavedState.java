package io.tidewater.jobs.savepoint;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.sinks.TableConflictException;
import io.tidewater.streams.internal.routes.ManyTablesFlow;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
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
    Collection<OperatorState> operators = operatorsAt(location);
    if (find(ManyTablesFlow.SOURCE_UID, operators).isPresent()) {
      throw new TableConflictException(
          "The saved state is from a pipeline with many tables, and this file has one. Start without it (--from-table). The job then resumes from the table's offsets.");
    }
    labelAmong(operators)
        .ifPresent(
            state ->
                StateLabelOperator.of(pipeline, role, catalog).under(flink).requireToFit(state));
  }

  private static Optional<StateLabel> labelAmong(Collection<OperatorState> operators) {
    Optional<byte[]> label =
        find(StateLabelOperator.UID, operators)
            .map(OperatorState::getCoordinatorState)
            .map(ByteStreamStateHandle::getData);
    try {
      return label.isEmpty() ? Optional.empty() : Optional.of(StateLabel.fromBytes(label.get()));
    } catch (IOException e) {
      leaveToJob(e);
      return Optional.empty();
    }
  }

  private static Optional<OperatorState> find(String uid, Collection<OperatorState> operators) {
    return operators.stream()
        .filter(operator -> operator.getOperatorUid().equals(Optional.of(uid)))
        .findFirst();
  }

  /** Empty if the state cannot be read from here. */
  public static Collection<OperatorState> operatorsAt(String location) {
    try {
      var found = AbstractFsCheckpointStorageAccess.resolveCheckpointPointer(location);
      try (var in =
          new DataInputStream(
              new BufferedInputStream(found.getMetadataHandle().openInputStream()))) {
        return Checkpoints.loadCheckpointMetadata(
                in, SavedState.class.getClassLoader(), found.getExternalPointer())
            .getOperatorStates();
      }
    } catch (IOException | RuntimeException e) {
      // Object store clients throw unchecked exceptions of their own.
      leaveToJob(e);
      return List.of();
    }
  }

  private static void leaveToJob(Exception failure) {
    LOG.info("Could not look into the state to restore, so the job will: {}", failure.toString());
  }

  /** The options that keyed state cannot outlive a change of. */
  public static String formUnder(Configuration flink) {
    return StateLabel.backendOf(flink) + "/" + flink.get(PipelineOptions.MAX_PARALLELISM);
  }
}
