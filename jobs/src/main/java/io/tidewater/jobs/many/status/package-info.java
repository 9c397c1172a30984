/**
 * Where the tables of a pipeline with many stand, and at which snapshots they agree. It only reads.
 */
@NullMarked
package io.tidewater.jobs.many.status;

import org.jspecify.annotations.NullMarked;
