package io.tidewater.streams.internal.flow;

import io.tidewater.operators.source.Reading;
import io.tidewater.sinks.Change;
import java.io.Serializable;
import java.util.function.Consumer;

/** Turns one table's readings into the changes of its sink, outside any operator of its own. */
public interface ChangeStage extends Serializable {
  /** Takes the next reading. */
  void pass(Reading reading, Consumer<Change> changes);

  /** Gives what belongs in the checkpoint that is about to be taken. */
  default void beforeBarrier(Consumer<Change> changes) {}
}
