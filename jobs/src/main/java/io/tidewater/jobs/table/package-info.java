/** Creates a pipeline's tables, or adopts those that exist. */
@NullMarked
package io.tidewater.jobs.table;

import org.jspecify.annotations.NullMarked;
