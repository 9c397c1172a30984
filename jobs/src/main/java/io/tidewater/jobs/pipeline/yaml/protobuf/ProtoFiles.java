package io.tidewater.jobs.pipeline.yaml.protobuf;

import io.tidewater.jobs.pipeline.yaml.values.Value;
import io.tidewater.operators.protobuf.ProtoFile;
import org.jspecify.annotations.Nullable;

/** Gives the files that a pipeline file names. */
public interface ProtoFiles {
  /**
   * Takes the value of {@code source.protobuf.file}. Null after a mistake, which is reported to it.
   */
  @Nullable ProtoFile named(String file, Value at);
}
