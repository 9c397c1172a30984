/** The proposed table's columns, event time and partitions. */
@NullMarked
package io.tidewater.cli.init.columns;

import org.jspecify.annotations.NullMarked;
