/** The maintain job: compaction, snapshot expiry and the removal of orphan files. */
@NullMarked
package io.tidewater.jobs.maintain;

import org.jspecify.annotations.NullMarked;
