package io.tidewater.jobs.background;

import java.time.Duration;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a {@link BackgroundWork} going for as long as its task. No record ever reaches it. */
public final class BackgroundOperator extends AbstractStreamOperator<Integer>
    implements OneInputStreamOperator<Integer, Integer> {
  public static final String METRIC_GROUP = "tidewater";

  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(BackgroundOperator.class);
  private static final Duration TO_GIVE_UP = Duration.ofSeconds(15);

  private final BackgroundWork work;
  private transient @Nullable Thread thread;

  /** Libraries swallow interrupts. */
  private transient volatile boolean closed;

  BackgroundOperator(BackgroundWork work) {
    this.work = work;
  }

  @Override
  public void open() {
    BackgroundWork.Rounds rounds = work.open(getMetricGroup().addGroup(METRIC_GROUP));
    thread = new Thread(() -> keepGoing(rounds), getOperatorName());
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void processElement(StreamRecord<Integer> element) {}

  @Override
  public void close() throws Exception {
    closed = true;
    if (thread != null) {
      thread.interrupt();
      thread.join(TO_GIVE_UP.toMillis());
    }
    super.close();
  }

  private void keepGoing(BackgroundWork.Rounds rounds) {
    try (rounds) {
      while (!closed) {
        try {
          rounds.next();
        } catch (RuntimeException | LinkageError failure) {
          if (!closed) {
            LOG.warn("A round of {} failed", Thread.currentThread().getName(), failure);
          }
        }
        Thread.sleep(closed ? 0 : work.interval().toMillis());
      }
    } catch (InterruptedException taskEnded) {
      Thread.currentThread().interrupt();
    }
  }
}
