/**
 * SQL expressions over a row's columns. Flink's planner checks and compiles them, and tasks run the
 * compiled code without it.
 */
@NullMarked
package io.tidewater.jobs.expressions;

import org.jspecify.annotations.NullMarked;
