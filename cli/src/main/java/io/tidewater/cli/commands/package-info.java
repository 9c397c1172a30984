/** One class for each subcommand, with its options. */
@NullMarked
package io.tidewater.cli.commands;

import org.jspecify.annotations.NullMarked;
