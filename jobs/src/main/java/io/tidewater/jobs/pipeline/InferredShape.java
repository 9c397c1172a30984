package io.tidewater.jobs.pipeline;

import io.tidewater.operators.decode.Column;
import java.util.List;

/**
 * What a table or the first records say where the pipeline file is silent.
 *
 * @param columns empty if the file declares them
 * @param keyFields the fields of the Kafka key; empty if the file names the key, or needs none
 */
public record InferredShape(List<Column> columns, List<String> keyFields) {
  /** Whether it gives a key and no columns. */
  public boolean isOnlyKey() {
    return columns.isEmpty() && !keyFields.isEmpty();
  }
}
