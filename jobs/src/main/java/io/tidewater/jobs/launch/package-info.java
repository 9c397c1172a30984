/**
 * The way from a pipeline file and options to a running job, which the command and the cluster's
 * jar share. {@link io.tidewater.jobs.launch.Launcher} has the steps.
 */
@NullMarked
package io.tidewater.jobs.launch;

import org.jspecify.annotations.NullMarked;
