/** The names under which a job stores its counts, marks and notes in a table's progress. */
@NullMarked
package io.tidewater.streams.progress;

import org.jspecify.annotations.NullMarked;
