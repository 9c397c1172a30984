package io.tidewater.jobs.health;

import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** The time that all the requests of one query share. */
final class Deadline {
  private final long end;

  Deadline(Duration patience) {
    this.end = System.nanoTime() + patience.toNanos();
  }

  Duration left() {
    return Duration.ofNanos(Math.max(0, end - System.nanoTime()));
  }

  boolean hasPassed() {
    return left().isZero();
  }

  <T> T await(Future<T> answer) throws ExecutionException, InterruptedException, TimeoutException {
    return answer.get(left().toNanos(), TimeUnit.NANOSECONDS);
  }
}
