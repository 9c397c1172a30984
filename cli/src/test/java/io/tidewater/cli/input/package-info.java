/** End-to-end tests of inputs that change, fail or are private. */
@NullMarked
package io.tidewater.cli.input;

import org.jspecify.annotations.NullMarked;
