/** Erases subjects from a pipeline's tables and side topics. */
@NullMarked
package io.tidewater.jobs.erase;

import org.jspecify.annotations.NullMarked;
