package io.tidewater.jobs.pipeline.many;

import java.util.List;

/** What a {@link TableSet} makes of some topics. Every route and scout has at least one topic. */
public record RoutePlan(
    List<TableRoute> routes, List<TableScout> scouts, List<TableRefusal> refusals) {}
