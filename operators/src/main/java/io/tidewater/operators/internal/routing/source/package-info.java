/** The source for many tables, as Flink sees it. */
@NullMarked
package io.tidewater.operators.internal.routing.source;

import org.jspecify.annotations.NullMarked;
