/**
 * What the jobs are put together from: prepared tables, topics, sinks, and the operators between
 * them.
 */
@NullMarked
package io.tidewater.jobs.wiring;

import org.jspecify.annotations.NullMarked;
