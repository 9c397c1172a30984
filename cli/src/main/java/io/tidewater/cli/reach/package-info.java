/** Finding out quickly whether a broker or a catalog answers. */
@NullMarked
package io.tidewater.cli.reach;

import org.jspecify.annotations.NullMarked;
