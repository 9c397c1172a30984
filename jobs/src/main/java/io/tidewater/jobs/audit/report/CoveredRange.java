package io.tidewater.jobs.audit.report;

import io.tidewater.jobs.audit.values.RecordOrigin;

/**
 * The offsets of one partition that the audit reread.
 *
 * @param to exclusive
 * @param tableAt the next offset that the table would take
 */
public record CoveredRange(
    RecordOrigin.Log log, long from, long to, long tableAt, boolean isCompacted) {}
