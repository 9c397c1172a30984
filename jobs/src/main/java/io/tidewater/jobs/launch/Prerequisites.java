package io.tidewater.jobs.launch;

import io.tidewater.jobs.launch.JobHost.Prerequisite;
import io.tidewater.jobs.pipeline.RefusedException;
import io.tidewater.operators.decode.UnavailableException;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Waits for what a job needs before it can start, or refuses the job if its host does not wait. */
record Prerequisites(ConnectedPipeline open, JobHost host) {
  static final String NO_RECORD = "No record has given the table its columns yet.";

  /** False if the user stopped the wait. */
  boolean awaitTopics(SourceTopics topics) throws IOException, InterruptedException {
    List<String> missing = host.ask(topics::missing);
    if (missing.isEmpty()) {
      return true;
    }
    String obstacle =
        "Topic %s does not exist on %s. `tidewater produce` creates it and sends a file."
            .formatted(missing.get(0), topics.kafka());
    if (!host.waitsFor(Prerequisite.TOPICS)) {
      throw new RefusedException(obstacle);
    }
    host.note(obstacle + " Waiting for it.");
    return topics.awaitAll(host);
  }

  /** How a search for the columns ended. */
  enum Columns {
    FOUND,
    /** The job is only to catch up, and no record has any. */
    NONE,
    STOPPED
  }

  /** Gives the live job its columns, from its file, its table or its first records. */
  Columns awaitColumns(ReadOptions reading) throws IOException, InterruptedException {
    String told = "";
    do {
      Optional<String> obstacle = host.ask(this::obstacleToColumns);
      if (obstacle.isEmpty()) {
        return Columns.FOUND;
      }
      boolean lacksRecord = obstacle.get().equals(NO_RECORD);
      if (lacksRecord && reading.stopsWhenCaughtUp()) {
        return Columns.NONE;
      }
      if (!host.waitsFor(lacksRecord ? Prerequisite.FIRST_RECORD : Prerequisite.SCHEMA_REGISTRY)) {
        throw new RefusedException(obstacle.get());
      }
      if (!obstacle.get().equals(told)) {
        told = obstacle.get();
        host.note("Waiting: " + told);
      }
    } while (host.pause());
    return Columns.STOPPED;
  }

  /**
   * Gives another job its columns, from its file or its table. False if the user stopped the wait.
   */
  boolean awaitTable(ReadOptions reading) throws IOException, InterruptedException {
    if (host.ask(open::resolveColumnsFromTable)) {
      return true;
    }
    if (reading.stopsWhenCaughtUp() || !host.waitsFor(Prerequisite.TABLE)) {
      throw new RefusedException("The table does not exist yet. `tidewater run` creates it.");
    }
    host.note("Waiting: " + NO_RECORD);
    while (host.pause()) {
      if (host.ask(open::resolveColumnsFromTable)) {
        return true;
      }
    }
    return false;
  }

  private Optional<String> obstacleToColumns() throws IOException, InterruptedException {
    try {
      return open.resolveColumns() ? Optional.empty() : Optional.of(NO_RECORD);
    } catch (UnavailableException e) {
      return Optional.of(String.valueOf(e.getMessage()));
    }
  }
}
