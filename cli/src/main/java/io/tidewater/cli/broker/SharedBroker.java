package io.tidewater.cli.broker;

import static io.tidewater.cli.home.HeldLock.Mode.EXCLUSIVE;
import static io.tidewater.cli.home.HeldLock.Mode.SHARED;

import io.tidewater.broker.EmbeddedBroker;
import io.tidewater.cli.home.HeldLock;
import io.tidewater.cli.home.Home;
import io.tidewater.cli.terminal.CommandException;
import io.tidewater.cli.terminal.Terminal;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;

/**
 * Lets the commands on one home share its broker, through three locks.
 *
 * <p>The command that runs the broker holds <i>owner</i>. Borrowers hold <i>loan</i> together, and
 * take it before they read the owner's offer; the owner withdraws the offer before it waits for
 * them. Newcomers pass <i>gate</i> one at a time, so that a new owner has removed the offer of a
 * killed one before anybody can read it.
 */
public final class SharedBroker {
  private static final String OWNER = "broker-owner";
  private static final String LOAN = "broker-loan";
  private static final String GATE = "broker-gate";
  private static final Duration BORROWERS_LEAVE_WITHIN = Duration.ofSeconds(30);
  private static final Duration POLL = Duration.ofMillis(50);
  private static final int GATE_TRIES = 20;

  private final Home home;
  private final Terminal terminal;
  private final Path data;
  private final Path offerFile;

  /** Waiting is announced on the terminal. */
  public SharedBroker(Home home, Terminal terminal) {
    this.home = home;
    this.terminal = terminal;
    this.data = home.directory("broker").resolve("data");
    this.offerFile = data.resolveSibling("address");
  }

  /**
   * Starts the broker, or borrows it, or waits until one of the two is possible.
   *
   * @throws CommandException if its owner cannot lend it for that long
   */
  public BrokerLease lease(LeaseTerm term) throws IOException, InterruptedException {
    boolean announced = false;
    while (true) {
      Optional<HeldLock> gate = home.tryLock(GATE, EXCLUSIVE);
      if (gate.isPresent()) {
        Optional<BrokerLease> lease = passGate(gate.get(), term);
        if (lease.isPresent()) {
          return lease.get();
        }
        if (!announced) {
          announced = true;
          terminal.note(
              "Waiting for another command that has the embedded broker."
                  + " With `tidewater broker` up, commands run side by side.");
        }
      }
      Thread.sleep(POLL.toMillis());
    }
  }

  /** Borrows the broker for a short term, if another command runs it and shares it. */
  public Optional<BrokerLease> borrowIfUp() throws IOException, InterruptedException {
    for (int tries = 0; tries < GATE_TRIES && Files.exists(offerFile); tries++) {
      Optional<HeldLock> gate = home.tryLock(GATE, EXCLUSIVE);
      if (gate.isPresent()) {
        try {
          // An owner that was killed leaves its offer behind.
          Optional<HeldLock> vacant = home.tryLock(OWNER, EXCLUSIVE);
          vacant.ifPresent(HeldLock::close);
          return vacant.isPresent() ? Optional.empty() : borrow(LeaseTerm.SHORT);
        } finally {
          gate.get().close();
        }
      }
      Thread.sleep(POLL.toMillis());
    }
    return Optional.empty();
  }

  private Optional<BrokerLease> passGate(HeldLock gate, LeaseTerm term) throws IOException {
    try (gate) {
      Optional<HeldLock> owner = home.tryLock(OWNER, EXCLUSIVE);
      if (owner.isEmpty()) {
        return borrow(term);
      }
      try {
        Files.deleteIfExists(offerFile);
        gate.close();
        return Optional.of(own(owner.get(), term));
      } catch (IOException | RuntimeException e) {
        owner.get().close();
        throw e;
      }
    }
  }

  private BrokerLease own(HeldLock owner, LeaseTerm term) throws IOException {
    EmbeddedBroker broker;
    try {
      broker = EmbeddedBroker.start(data, Map.of());
    } catch (IOException e) {
      throw CommandException.failed(String.valueOf(e.getMessage()), e);
    }
    try {
      if (term != LeaseTerm.SHORT) {
        new LeaseOffer(broker.address(), term).write(offerFile);
      }
    } catch (IOException e) {
      broker.close();
      throw e;
    }
    return new BrokerLease(
        broker.address(),
        () -> {
          try (owner;
              broker) {
            if (term != LeaseTerm.SHORT) {
              Files.deleteIfExists(offerFile);
              awaitBorrowers();
            }
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
  }

  private Optional<BrokerLease> borrow(LeaseTerm term) throws IOException {
    Optional<HeldLock> loan = home.tryLock(LOAN, SHARED);
    if (loan.isEmpty()) {
      return Optional.empty();
    }
    Optional<BrokerLease> lease = Optional.empty();
    try {
      lease = LeaseOffer.read(offerFile).map(offer -> accept(offer, term, loan.get()));
      return lease;
    } finally {
      if (lease.isEmpty()) {
        loan.get().close();
      }
    }
  }

  private BrokerLease accept(LeaseOffer offer, LeaseTerm term, HeldLock loan) {
    if (term != LeaseTerm.SHORT && offer.owner() == LeaseTerm.LONG) {
      throw CommandException.failed(
          ("The embedded broker of %s belongs to a running job, and stops with it. To run several"
                  + " at once, stop that job and start `tidewater broker` first.")
              .formatted(home.root()));
    }
    if (term == LeaseTerm.HOST) {
      throw CommandException.failed(
          "The embedded broker of %s is already up, at %s."
              .formatted(home.root(), offer.address()));
    }
    return new BrokerLease(offer.address(), loan::close);
  }

  private void awaitBorrowers() {
    if (!isLent()) {
      return;
    }
    terminal.note(
        "Waiting up to %s seconds for other commands that use the embedded broker."
            .formatted(BORROWERS_LEAVE_WITHIN.toSeconds()));
    long deadline = System.nanoTime() + BORROWERS_LEAVE_WITHIN.toNanos();
    while (isLent()) {
      if (System.nanoTime() - deadline > 0) {
        terminal.note("Stopping the embedded broker, though it is still in use.");
        return;
      }
      LockSupport.parkNanos(POLL.toNanos());
    }
  }

  private boolean isLent() {
    Optional<HeldLock> free = home.tryLock(LOAN, EXCLUSIVE);
    free.ifPresent(HeldLock::close);
    return free.isEmpty();
  }
}
