/** What a source for many tables reads for each of them, and what it emits. */
@NullMarked
package io.tidewater.operators.internal.routing;

import org.jspecify.annotations.NullMarked;
