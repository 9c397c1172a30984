/** Which pipeline a table's offsets, and the records of a shared side topic, belong to. */
@NullMarked
package io.tidewater.jobs.ownership;

import org.jspecify.annotations.NullMarked;
