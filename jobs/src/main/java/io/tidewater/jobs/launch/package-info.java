/** Makes a pipeline's jobs ready to run, for the command and for the cluster's jar. */
@NullMarked
package io.tidewater.jobs.launch;

import org.jspecify.annotations.NullMarked;
