package io.tidewater.jobs.erase;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.sidetopics.OwnRecords;
import java.util.List;

/** A pipeline with one table, or the one table of many that the user has named. */
record OneTarget(TargetErasure target) implements ErasureScope {
  @Override
  public Pipeline settings() {
    return target.pipeline;
  }

  @Override
  public List<TargetErasure> targets() {
    return List.of(target);
  }

  @Override
  public void banForLater() {
    // The user has asked for this table alone.
  }

  @Override
  public List<SideShare> sideShares() {
    SideShare own = target.sideShare();
    // Beside other tables, a record of the same source topic may well be one of theirs.
    return settings().siblings() != null
        ? List.of(own)
        : List.of(
            own,
            own.strays(settings().name(), OwnRecords.of(target.progress).sourceTopics()::contains));
  }

  @Override
  public List<String> passedOver() {
    return List.of();
  }

  @Override
  public List<String> outOfReach() {
    return settings().siblings() == null
        ? List.of()
        : List.of(
            "The pipeline's other tables, including any that it gets later",
            "Side-topic records of those tables, of former tables, and of no table");
  }
}
