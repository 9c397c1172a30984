/** What a writer that merges remembers of stored rows, so that it need not read them again. */
@NullMarked
package io.tidewater.sinks.internal.stored;

import org.jspecify.annotations.NullMarked;
