/** Runs the jobs on a mini cluster, with topics in memory and tables on local disk. */
@NullMarked
package io.tidewater.jobs.testing;

import org.jspecify.annotations.NullMarked;
