/** Upkeep, through the commands. */
@NullMarked
package io.tidewater.cli.upkeep;

import org.jspecify.annotations.NullMarked;
