/** The key index: a cache, on local disk, of where each key's row is. */
@NullMarked
package io.tidewater.sinks.internal.index;

import org.jspecify.annotations.NullMarked;
