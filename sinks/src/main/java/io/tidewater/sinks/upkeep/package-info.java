/** Looks after the tables that the sink writes: compaction, expiry, erasure and rollback. */
@NullMarked
package io.tidewater.sinks.upkeep;

import org.jspecify.annotations.NullMarked;
