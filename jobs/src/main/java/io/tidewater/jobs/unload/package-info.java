/** Lets the JVM unload a job's classes once a session cluster has finished with the job. */
@NullMarked
package io.tidewater.jobs.unload;

import org.jspecify.annotations.NullMarked;
