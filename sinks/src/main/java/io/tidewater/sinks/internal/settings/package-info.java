/** The settings of one sink, as its writers and its committer see them. */
@NullMarked
package io.tidewater.sinks.internal.settings;

import org.jspecify.annotations.NullMarked;
