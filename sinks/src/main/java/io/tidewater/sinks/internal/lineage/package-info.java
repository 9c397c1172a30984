/** What a table's current snapshot descends from, once other engines have expired the history. */
@NullMarked
package io.tidewater.sinks.internal.lineage;

import org.jspecify.annotations.NullMarked;
