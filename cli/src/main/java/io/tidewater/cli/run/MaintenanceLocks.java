package io.tidewater.cli.run;

import io.tidewater.cli.home.HeldLock;
import io.tidewater.cli.home.Home;
import io.tidewater.cli.terminal.CommandException;
import io.tidewater.jobs.launch.JobRole;
import java.util.Optional;

/**
 * The two locks that let only one command on a home maintain a pipeline's tables. One lock is held
 * for a round, or for an erasure. The other is held by a {@code maintain} command for as long as it
 * runs.
 */
public record MaintenanceLocks(Home home, String pipeline) {
  private static final long BETWEEN_TRIES_MILLIS = 50;

  /** The name of the round's lock, and of the command's folders. */
  public String name() {
    return JobRole.MAINTAIN.nameIn(pipeline);
  }

  /**
   * Takes the command's lock.
   *
   * @throws CommandException if another {@code maintain} has it
   */
  public HeldLock claimCommand() throws InterruptedException {
    while (true) {
      Optional<HeldLock> lock = tryCommand(HeldLock.Mode.EXCLUSIVE);
      if (lock.isPresent()) {
        return lock.get();
      }
      if (hasCommand()) {
        throw CommandException.failed(
            "Pipeline %s is already being maintained on %s. Stop that command first. If this file is another pipeline, give it a name of its own."
                .formatted(pipeline, home.root()));
      }
      // A `run` may have held the lock briefly, to see whether it is free.
      Thread.sleep(BETWEEN_TRIES_MILLIS);
    }
  }

  /** Does a round once the one under way has ended. If it must wait, it says so first. */
  public void inTurn(Runnable round, Runnable waiting) throws InterruptedException {
    if (!tryRound(round)) {
      waiting.run();
      do {
        Thread.sleep(BETWEEN_TRIES_MILLIS);
      } while (!tryRound(round));
    }
  }

  /** Does a round, unless another command is maintaining the tables. */
  void unlessTaken(Runnable round) {
    if (!hasCommand()) {
      tryRound(round);
    }
  }

  private boolean tryRound(Runnable round) {
    Optional<HeldLock> lock = home.tryLockPipeline(name());
    try {
      lock.ifPresent(held -> round.run());
    } finally {
      lock.ifPresent(HeldLock::close);
    }
    return lock.isPresent();
  }

  private boolean hasCommand() {
    Optional<HeldLock> look = tryCommand(HeldLock.Mode.SHARED);
    look.ifPresent(HeldLock::close);
    return look.isEmpty();
  }

  private Optional<HeldLock> tryCommand(HeldLock.Mode mode) {
    return home.tryLock("maintain-" + pipeline, mode);
  }
}
