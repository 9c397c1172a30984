/** What the tests of the command share. */
@NullMarked
package io.tidewater.cli.testing;

import org.jspecify.annotations.NullMarked;
