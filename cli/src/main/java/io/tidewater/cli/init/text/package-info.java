/** The text of the proposed file, and the names in it. */
@NullMarked
package io.tidewater.cli.init.text;

import org.jspecify.annotations.NullMarked;
