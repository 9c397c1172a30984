package io.tidewater.jobs.view;

import io.tidewater.jobs.pipeline.InputException;

/** What to do in place of the commands that do not apply to a view. */
public final class ViewRefusals {
  private ViewRefusals() {}

  /** For the command of this name. */
  public static InputException of(String command) {
    String instead =
        switch (command) {
          case "produce", "backfill" ->
              "Give the records to the pipeline of one of its inputs, and the view follows.";
          case "repair", "replay" -> "Run it on the pipelines of its inputs, and the view follows.";
          case "peek" ->
              "It has no late events or dead letters, but the pipelines of its inputs may.";
          case "erase" ->
              "Erase the subject from each of its inputs, with their pipeline files. That also purges the view.";
          case "restate" ->
              "A run computes it afresh if its query has changed, or with --from-table.";
          case "offsets", "runs" ->
              "`tidewater status` shows the snapshots of its inputs that it has reached.";
          default -> "Run it on the pipelines of its inputs.";
        };
    return new InputException(
        "`%s` does not apply to a view, which reads tables and not Kafka. %s"
            .formatted(command, instead));
  }
}
