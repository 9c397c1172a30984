package io.tidewater.jobs.pipeline.many;

/** Where the records with one text go: to a {@link TableRoute}, or nowhere. */
public sealed interface Placement permits TableRoute, TableRefusal {}
