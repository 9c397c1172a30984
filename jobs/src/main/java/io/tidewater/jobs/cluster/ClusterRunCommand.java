package io.tidewater.jobs.cluster;

import io.tidewater.jobs.launch.ConnectedPipeline;
import io.tidewater.jobs.launch.JobRole;
import io.tidewater.jobs.launch.LiveOptions;
import io.tidewater.jobs.launch.UserErrors;
import io.tidewater.jobs.pipeline.RefusedException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "run", description = "The live job.")
final class ClusterRunCommand implements ClusterCommand {
  @Mixin private LiveOptions options;
  @Mixin private IndexDirectoryOption index;

  @Option(
      names = "--no-repair",
      description =
          "No repair job runs, so refuse to start if late events await repair. Also set by TIDEWATER_NO_REPAIR=true.")
  private boolean noRepair;

  @Override
  public void submitTo(ClusterEnvironment cluster) throws Exception {
    options.check();
    ClusterDefinition open = ClusterJobHost.read(cluster, options.reading(), JobRole.LIVE);
    new ClusterJobHost(cluster, open, index)
        .launcher()
        .live(options, () -> requireRepairIfHeld(open));
  }

  /** Without a repair job, late events in the repair topic would never reach the table. */
  private void requireRepairIfHeld(ClusterDefinition open) throws InterruptedException {
    if (!noRepair && !Boolean.parseBoolean(System.getenv("TIDEWATER_NO_REPAIR"))) {
      return;
    }
    String remedy = "Run `repair` beside this job; with the chart, set repair.enabled to true.";
    if (open.holdsLateEvents()) {
      throw new RefusedException(
          "The pipeline sends late events to the repair topic, and no repair job runs. " + remedy);
    }
    for (ConnectedPipeline table : open.tables()) {
      long held = heldEventsIn(table);
      if (held > 0) {
        throw new RefusedException(
            "Late events from an earlier run await repair (%d) in table %s, and no repair job runs. %s"
                .formatted(held, table.pipeline().target().table().name(), remedy));
      }
    }
  }

  /**
   * One table of many that cannot be read is stopped alone, and must not keep the job from
   * starting.
   */
  private static long heldEventsIn(ConnectedPipeline table) throws InterruptedException {
    try {
      return table.progress().staged().heldEvents();
    } catch (RuntimeException e) {
      if (UserErrors.needsTheUser(e)) {
        return 0;
      }
      throw e;
    }
  }
}
