/** Creates a pipeline's table, or adopts one that exists. */
@NullMarked
package io.tidewater.jobs.table;

import org.jspecify.annotations.NullMarked;
