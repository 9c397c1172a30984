/** The writer, which turns changes into files and marks the rows that they replace. */
@NullMarked
package io.tidewater.sinks.internal.write;

import org.jspecify.annotations.NullMarked;
