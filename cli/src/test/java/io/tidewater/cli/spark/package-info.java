/** Spark as a second writer and reader of the tables. */
@NullMarked
package io.tidewater.cli.spark;

import org.jspecify.annotations.NullMarked;
