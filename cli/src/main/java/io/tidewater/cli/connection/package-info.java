/** Finding out quickly whether a broker or a catalog answers. */
@NullMarked
package io.tidewater.cli.connection;

import org.jspecify.annotations.NullMarked;
