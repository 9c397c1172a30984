/** What passes between a command and its user: output, errors and Ctrl-C. */
@NullMarked
package io.tidewater.cli.terminal;

import org.jspecify.annotations.NullMarked;
