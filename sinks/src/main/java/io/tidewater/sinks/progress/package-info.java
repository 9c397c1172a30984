/** Where a table stands in its sources, as stored in the table itself. */
@NullMarked
package io.tidewater.sinks.progress;

import org.jspecify.annotations.NullMarked;
