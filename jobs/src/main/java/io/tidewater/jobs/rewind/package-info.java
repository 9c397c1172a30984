/** What a rollback or a discard would lose. */
@NullMarked
package io.tidewater.jobs.rewind;

import org.jspecify.annotations.NullMarked;
