/** Values that a change log leaves out, through the whole command. */
@NullMarked
package io.tidewater.cli.unchanged;

import org.jspecify.annotations.NullMarked;
