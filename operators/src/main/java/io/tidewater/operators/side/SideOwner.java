package io.tidewater.operators.side;

import java.io.Serializable;
import java.util.List;

/** Tells one pipeline's records from those of others that use the same side topic. */
public interface SideOwner extends Serializable {
  /** The reason why a record that is not one's own is ignored. */
  String OTHER_PIPELINE = "other-pipeline";

  /** For a topic that is not shared. */
  SideOwner OF_ALL = (tables, sourceTopic) -> true;

  /** Takes the {@link SideTopic#tables} that a record was written for; none if it does not say. */
  boolean owns(List<String> tables, String sourceTopic);

  /** What opens those of its records that are sealed. */
  default Seal seal() {
    return Seal.NONE;
  }
}
