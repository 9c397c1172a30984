/** Printing a table as JSON lines. */
@NullMarked
package io.tidewater.cli.scan;

import org.jspecify.annotations.NullMarked;
