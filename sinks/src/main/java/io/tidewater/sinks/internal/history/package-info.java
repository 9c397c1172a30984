/** Works a table of intervals out from a table of changes. */
@NullMarked
package io.tidewater.sinks.internal.history;

import org.jspecify.annotations.NullMarked;
