/** The events of each workload, and the rows that they must give. */
@NullMarked
package io.tidewater.benchmarks.events;

import org.jspecify.annotations.NullMarked;
