/** Keeps private fields and erased subjects out of a pipeline's side topics. */
@NullMarked
package io.tidewater.jobs.sidetopics;

import org.jspecify.annotations.NullMarked;
