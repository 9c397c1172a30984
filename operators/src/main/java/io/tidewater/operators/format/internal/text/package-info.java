/**
 * Parses numbers, dates, times and bytes from text, and refuses what a column cannot hold exactly.
 */
@NullMarked
package io.tidewater.operators.format.internal.text;

import org.jspecify.annotations.NullMarked;
