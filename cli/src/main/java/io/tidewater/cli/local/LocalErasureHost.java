package io.tidewater.cli.local;

import io.tidewater.cli.broker.BrokerLease;
import io.tidewater.cli.broker.LeaseTerm;
import io.tidewater.cli.broker.SharedBroker;
import io.tidewater.cli.home.HeldLock;
import io.tidewater.cli.home.Home;
import io.tidewater.cli.run.Workspace;
import io.tidewater.cli.terminal.Terminal;
import io.tidewater.jobs.erase.Erase;
import io.tidewater.jobs.pipeline.PipelineSettings;
import io.tidewater.sinks.progress.TableProgress;
import java.io.IOException;
import java.util.Optional;
import java.util.function.Function;

/**
 * What a home's locks tell an erasure about a pipeline's jobs.
 *
 * @param isLocal whether the catalog is the home's own, so that no job can be running elsewhere
 */
public record LocalErasureHost(
    PipelineSettings pipeline, boolean isLocal, Home home, Terminal terminal)
    implements Erase.Host {

  @Override
  public boolean mayBeRunning(String job) {
    return mayBeHeld(
        job.equals(TableProgress.LIVE) ? pipeline.name() : pipeline.name() + " " + job);
  }

  @Override
  public boolean mayViewBeRunning(String view) {
    return mayBeHeld(view);
  }

  @Override
  public boolean dropViewCheckpoints(String view) throws IOException {
    // The name comes from the view's table, and must not lead out of the home.
    if (!view.matches("\\w[^/\\\\]*")) {
      return false;
    }
    try (HeldLock stopped = home.tryLockPipeline(view).orElse(null)) {
      if (stopped == null) {
        return false;
      }
      boolean hasState = Workspace.newestState(home, view).isPresent();
      new Workspace(home, view).dropState();
      return hasState;
    }
  }

  @Override
  public boolean dropCheckpoints() throws IOException {
    try (HeldLock stopped = home.tryLockPipeline(pipeline.name()).orElse(null)) {
      if (stopped != null) {
        new Workspace(home, pipeline.name()).dropState();
      }
      return stopped != null && isLocal;
    }
  }

  @Override
  public <T> T withBrokers(String inFile, Function<String, T> work)
      throws IOException, InterruptedException {
    if (!inFile.isEmpty()) {
      return work.apply(inFile);
    }
    try (BrokerLease lease = new SharedBroker(home, terminal).lease(LeaseTerm.SHORT)) {
      return work.apply(lease.address());
    }
  }

  @Override
  public void note(String line) {
    terminal.note(line);
  }

  private boolean mayBeHeld(String lock) {
    if (!isLocal) {
      return true;
    }
    // The lock need not be kept: a job that starts now finds the ban in the table.
    Optional<HeldLock> free = home.tryLockPipeline(lock);
    free.ifPresent(HeldLock::close);
    return free.isEmpty();
  }
}
