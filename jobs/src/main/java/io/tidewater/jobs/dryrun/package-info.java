/** What an erasure would do. */
@NullMarked
package io.tidewater.jobs.dryrun;

import org.jspecify.annotations.NullMarked;
