/** Takes a pipeline's tables back to an earlier snapshot. */
@NullMarked
package io.tidewater.jobs.rollback;

import org.jspecify.annotations.NullMarked;
