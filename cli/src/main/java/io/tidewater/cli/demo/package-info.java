/** The demo: a list of chapters, each of which does something and says what it measured. */
@NullMarked
package io.tidewater.cli.demo;

import org.jspecify.annotations.NullMarked;
