package io.tidewater.jobs.pipeline;

/** One of a target's tables, by its name with its namespace. */
public record TargetTable(String name, TableRole role) {}
