/** The tidewater command and its subcommands. */
@NullMarked
package io.tidewater.cli;

import org.jspecify.annotations.NullMarked;
