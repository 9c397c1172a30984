/** The committer, which turns the writers' work into snapshots. */
@NullMarked
package io.tidewater.sinks.internal.commit;

import org.jspecify.annotations.NullMarked;
