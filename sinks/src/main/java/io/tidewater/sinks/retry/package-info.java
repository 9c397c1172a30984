/** Tries commits and look-ups again. The sink, the jobs and the command all use this. */
@NullMarked
package io.tidewater.sinks.retry;

import org.jspecify.annotations.NullMarked;
