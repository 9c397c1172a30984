/** Works out a table's changes from its files, without Flink. */
@NullMarked
package io.tidewater.sinks.internal.changes;

import org.jspecify.annotations.NullMarked;
