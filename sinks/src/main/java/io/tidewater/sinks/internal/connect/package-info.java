/** Connects writers and the committer to the catalog, and reconnects them after an outage. */
@NullMarked
package io.tidewater.sinks.internal.connect;

import org.jspecify.annotations.NullMarked;
