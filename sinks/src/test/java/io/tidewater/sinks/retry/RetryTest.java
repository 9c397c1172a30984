package io.tidewater.sinks.retry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.junit.jupiter.api.Test;

class RetryTest {
  private static final Duration HOUR = Duration.ofHours(1);

  private int tries;

  @Test
  void aConflictIsTriedAgainUntilTheLimitAndThenThrownAsItIs() {
    assertThat(Retry.onConflict(3).get(() -> succeedOnTry(3))).isEqualTo(3);

    tries = 0;
    assertThatThrownBy(() -> Retry.onConflict(3).get(() -> succeedOnTry(4)))
        .isExactlyInstanceOf(CommitFailedException.class)
        .hasMessage("try 3");
  }

  @Test
  void otherFailuresAreNotTriedAgain() {
    RuntimeException unchecked = new IllegalStateException();
    IOException checked = new IOException();
    Error error = new LinkageError();

    assertThatThrownBy(() -> Retry.onConflict(3).await(() -> failWith(unchecked)))
        .isSameAs(unchecked);
    assertThatThrownBy(() -> Retry.on(any -> true).await(() -> failWith(checked)))
        .isSameAs(checked);
    assertThatThrownBy(() -> Retry.on(any -> true).get(() -> failWith(error))).isSameAs(error);
    assertThat(tries).isEqualTo(3);
  }

  @Test
  void eachRetryIsLoggedAndPreparedButTheLastFailureIsNot() {
    List<String> steps = new ArrayList<>();
    Retry retry =
        Retry.onConflict(3)
            .logging(failure -> steps.add("log " + failure.getMessage()))
            .recovering(failure -> steps.add("recover " + failure.getMessage()));

    assertThatThrownBy(() -> retry.get(() -> succeedOnTry(9))).hasMessage("try 3");
    assertThat(steps).containsExactly("log try 1", "recover try 1", "log try 2", "recover try 2");
  }

  @Test
  void aRecoveryThatFailsEndsTheTries() {
    List<RuntimeException> recovered = new ArrayList<>();
    Retry retry =
        Retry.onConflict(5)
            .recovering(
                failure -> {
                  recovered.add(failure);
                  throw failure;
                });

    assertThatThrownBy(() -> retry.get(() -> succeedOnTry(2))).hasMessage("try 1");
    assertThat(recovered).hasSize(1);
  }

  @Test
  void pausesDouble() throws InterruptedException {
    long start = System.nanoTime();

    assertThat(Retry.polling().pausing(Duration.ofMillis(10), HOUR).awaitTrue(() -> ++tries == 5))
        .isTrue();
    assertThat(Duration.ofNanos(System.nanoTime() - start))
        .isGreaterThanOrEqualTo(Duration.ofMillis(10 + 20 + 40 + 80));
  }

  @Test
  void aTimeLimitCutsThePauseShortAndZeroTriesOnce() throws InterruptedException {
    assertThat(
            Retry.polling().pausing(HOUR, HOUR).within(Duration.ZERO).awaitTrue(() -> ++tries < 0))
        .isFalse();
    assertThat(tries).isOne();

    assertThat(
            Retry.polling()
                .pausing(HOUR, HOUR)
                .within(Duration.ofMillis(50))
                .awaitTrue(() -> ++tries < 0))
        .isFalse();
  }

  @Test
  void anInterruptEndsThePause() {
    Retry retry = Retry.onConflict(5).pausing(HOUR, HOUR);

    Thread.currentThread().interrupt();
    assertThatThrownBy(() -> retry.await(() -> succeedOnTry(9)))
        .isInstanceOf(InterruptedException.class);
    assertThat(Thread.interrupted()).isFalse();

    Thread.currentThread().interrupt();
    assertThatThrownBy(() -> retry.get(() -> succeedOnTry(9)))
        .isInstanceOf(CancellationException.class);
    assertThat(Thread.interrupted()).isTrue();
  }

  private int succeedOnTry(int last) {
    if (++tries < last) {
      throw new CommitFailedException("try %d", tries);
    }
    return tries;
  }

  private <E extends Throwable> int failWith(E failure) throws E {
    tries++;
    throw failure;
  }
}
