package io.tidewater.jobs.many.status;

import io.tidewater.jobs.pipeline.many.TableRefusal;
import java.util.List;

/**
 * Where all tables of a pipeline with many stand.
 *
 * @param tables in the order of their names
 * @param refusals the topics that get no table
 * @param isComplete whether every table without columns had its turn to be looked for in its topics
 */
public record TablesReport(
    List<TableReport> tables,
    List<TableRefusal> refusals,
    ConsistentSet consistentSet,
    boolean isComplete) {}
