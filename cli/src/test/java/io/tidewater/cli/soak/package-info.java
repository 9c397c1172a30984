/** A long run of a stream and its upkeep, apart from the other tests. */
@NullMarked
package io.tidewater.cli.soak;

import org.jspecify.annotations.NullMarked;
