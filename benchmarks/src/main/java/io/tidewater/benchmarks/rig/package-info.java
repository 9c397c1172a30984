/** What the benchmarks start their processes and read their tables with. */
@NullMarked
package io.tidewater.benchmarks.rig;

import org.jspecify.annotations.NullMarked;
