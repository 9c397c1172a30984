package io.tidewater.jobs.cluster;

import io.tidewater.jobs.pipeline.InputException;
import io.tidewater.jobs.pipeline.yaml.values.InvalidPipelineException;
import io.tidewater.jobs.table.TableMismatchException;
import io.tidewater.operators.kafka.TopicException;
import io.tidewater.sinks.TableConflictException;
import org.apache.kafka.common.errors.RetriableException;

/**
 * A fault that is the user's to mend. Flink prints stack traces, which would only hide the message.
 */
final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1L;

  Refusal(String message) {
    super(message, null, false, false);
  }

  /** Whether the message says all, and trying again would not help. */
  static boolean isOne(RuntimeException failure) {
    return failure instanceof Refusal
        || failure instanceof InvalidPipelineException
        || failure instanceof InputException
        || failure instanceof TableMismatchException
        || failure instanceof TableConflictException
        || (failure instanceof TopicException
            && !(failure.getCause() instanceof RetriableException));
  }
}
