/** Finds out, again and again, whether tables are complete up to an instant. */
@NullMarked
package io.tidewater.cli.waiting;

import org.jspecify.annotations.NullMarked;
