/**
 * Side topics: the dead-letter topic and the repair topic, which keep records that did not go into
 * the table.
 */
@NullMarked
package io.tidewater.operators.side;

import org.jspecify.annotations.NullMarked;
