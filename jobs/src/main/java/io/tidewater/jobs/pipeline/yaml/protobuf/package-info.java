/** Reads {@code source.protobuf}, and the {@code .proto} files that it names. */
@NullMarked
package io.tidewater.jobs.pipeline.yaml.protobuf;

import org.jspecify.annotations.NullMarked;
