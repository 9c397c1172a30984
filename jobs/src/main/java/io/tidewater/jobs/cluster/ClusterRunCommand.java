package io.tidewater.jobs.cluster;

import io.tidewater.jobs.launch.LiveOptions;
import io.tidewater.jobs.pipeline.Pipeline;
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
    ClusterPipeline open = ClusterJobHost.read(cluster, options.reading());
    new ClusterJobHost(cluster, open, index)
        .launcher()
        .live(options, () -> requireRepairIfHeld(open));
  }

  /** Without a repair job, late events in the repair topic would never reach the table. */
  private void requireRepairIfHeld(ClusterPipeline open) throws InterruptedException {
    if (!noRepair && !Boolean.parseBoolean(System.getenv("TIDEWATER_NO_REPAIR"))) {
      return;
    }
    String remedy = "Run `repair` beside this job; with the chart, set repair.enabled to true.";
    if (open.pipeline().late().policy() == Pipeline.Late.Policy.HOLD) {
      throw new RefusedException(
          "The pipeline sends late events to the repair topic, and no repair job runs. " + remedy);
    }
    long held = open.progress().staged().heldEvents();
    if (held > 0) {
      throw new RefusedException(
          "Late events from an earlier run await repair (%d), and no repair job runs. %s"
              .formatted(held, remedy));
    }
  }
}
