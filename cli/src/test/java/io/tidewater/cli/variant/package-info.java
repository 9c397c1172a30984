/** Spark as a second writer and reader of the tables. */
@NullMarked
package io.tidewater.cli.variant;

import org.jspecify.annotations.NullMarked;
