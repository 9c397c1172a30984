/** Reads tables that any engine may have written. */
@NullMarked
package io.tidewater.sinks.read;

import org.jspecify.annotations.NullMarked;
