package io.tidewater.sinks.internal.state;

import io.tidewater.sinks.progress.Advance;
import io.tidewater.sinks.progress.Progress;
import java.util.List;

/**
 * The work of all writers for one checkpoint, which becomes one snapshot.
 *
 * @param checkpoint serves only to tell whether the batch was restored from Flink's state
 * @param predecessor the id of the batch that must be the table's newest
 * @param progress where the job stands once the batch is in
 */
public record Batch(
    String tableId, long checkpoint, String predecessor, Progress progress, List<BatchPart> parts) {

  public String id() {
    return progress.batch().id();
  }

  /** A batch with nothing to commit only checks that the table is where the job thinks it is. */
  public boolean isEmpty() {
    return id().equals(predecessor);
  }

  public Advance advance() {
    return advanceOf(parts);
  }

  public static Advance advanceOf(List<BatchPart> parts) {
    Advance.Sum sum = new Advance.Sum();
    parts.forEach(part -> sum.add(part.advance()));
    return sum.total();
  }
}
