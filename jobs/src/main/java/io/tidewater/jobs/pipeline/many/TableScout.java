package io.tidewater.jobs.pipeline.many;

import io.tidewater.jobs.pipeline.Target.Match;
import java.io.Serializable;
import java.util.List;

/**
 * Looks through some topics for the texts of a field, each of which names a table.
 *
 * @param name differs from that of any other scout or table of the set
 * @param when the entry's conditions; it looks only at records that meet them
 */
public record TableScout(
    String name, int entry, List<String> topics, List<String> field, List<Match> when)
    implements Serializable {}
