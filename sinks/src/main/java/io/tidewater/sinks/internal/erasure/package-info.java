/** Keeps erased subjects out of a table. */
@NullMarked
package io.tidewater.sinks.internal.erasure;

import org.jspecify.annotations.NullMarked;
