/** Values that a change log leaves out as unchanged: finding them, or refusing to guess. */
@NullMarked
package io.tidewater.jobs.unchanged;

import org.jspecify.annotations.NullMarked;
