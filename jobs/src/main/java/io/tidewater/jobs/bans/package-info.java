/** What a subject can be erased by, and how the parts of a job that are no sink keep it out. */
@NullMarked
package io.tidewater.jobs.bans;

import org.jspecify.annotations.NullMarked;
