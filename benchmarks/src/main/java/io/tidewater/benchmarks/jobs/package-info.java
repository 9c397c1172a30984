/** What runs in the contenders' processes. */
@NullMarked
package io.tidewater.benchmarks.jobs;

import org.jspecify.annotations.NullMarked;
