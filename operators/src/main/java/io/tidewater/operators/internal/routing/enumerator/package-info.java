/** Starts, times, stops and restarts the routes of a source for many tables, on the JobManager. */
@NullMarked
package io.tidewater.operators.internal.routing.enumerator;

import org.jspecify.annotations.NullMarked;
