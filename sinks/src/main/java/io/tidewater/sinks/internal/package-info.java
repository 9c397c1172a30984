/** What writers and the committer share. Nothing in or below this package is public API. */
@NullMarked
package io.tidewater.sinks.internal;

import org.jspecify.annotations.NullMarked;
