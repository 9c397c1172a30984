/** Event time: which events may move it, and how it moves. */
@NullMarked
package io.tidewater.watermarks;

import org.jspecify.annotations.NullMarked;
