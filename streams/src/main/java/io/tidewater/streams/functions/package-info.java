/** The functions that you give a stream, and the row that they see. */
@NullMarked
package io.tidewater.streams.functions;

import org.jspecify.annotations.NullMarked;
