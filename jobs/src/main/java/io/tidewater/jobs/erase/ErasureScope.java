package io.tidewater.jobs.erase;

import io.tidewater.jobs.pipeline.PipelineSettings;
import java.util.List;

/** The tables that an erasure covers. */
interface ErasureScope {
  PipelineSettings settings();

  /** Those that have the column. There is at least one. */
  List<TargetErasure> targets();

  /** Bans the subjects from tables that are yet to come. The {@link #targets} may then be more. */
  void banForLater() throws InterruptedException;

  /** A record is of the first share that owns it. */
  List<SideShare> sideShares();

  /** The names of the tables that lack the column. */
  List<String> passedOver();

  /** Where a subject may remain, beside the places that no erasure reaches. */
  List<String> outOfReach();
}
