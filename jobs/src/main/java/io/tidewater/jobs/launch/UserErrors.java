package io.tidewater.jobs.launch;

import io.tidewater.jobs.pipeline.InputException;
import io.tidewater.jobs.pipeline.RefusedException;
import io.tidewater.jobs.pipeline.yaml.values.InvalidPipelineException;
import io.tidewater.jobs.table.TableMismatchException;
import io.tidewater.operators.kafka.TopicException;
import io.tidewater.operators.source.SourceStoppedException;
import io.tidewater.sinks.TableConflictException;
import org.apache.kafka.common.errors.RetriableException;

/** Recognises the failures that the user must fix, which are shown without a stack trace. */
public final class UserErrors {
  private UserErrors() {}

  /** Whether the options, the pipeline file or an input file are wrong. */
  public static boolean isBadInput(Throwable failure) {
    return failure instanceof InvalidPipelineException || failure instanceof InputException;
  }

  /** Whether the message gives the cause, so that a stack trace would add nothing. */
  public static boolean explainsItself(Throwable failure) {
    return isBadInput(failure)
        || failure instanceof RefusedException
        || failure instanceof TableMismatchException
        || failure instanceof TableConflictException
        || failure instanceof SourceStoppedException
        || failure instanceof TopicException;
  }

  /** Whether it also stays until the user acts, so that trying again would not help. */
  public static boolean needsTheUser(Throwable failure) {
    return explainsItself(failure)
        && !(failure instanceof TopicException && failure.getCause() instanceof RetriableException);
  }
}
