/** How a task reaches a table for itself. */
@NullMarked
package io.tidewater.jobs.table.access;

import org.jspecify.annotations.NullMarked;
