/** Commits many tables side by side, and keeps the trouble of each to itself. */
@NullMarked
package io.tidewater.streams.internal.routes.commit;

import org.jspecify.annotations.NullMarked;
