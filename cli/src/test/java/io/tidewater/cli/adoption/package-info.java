/** Tables that another engine made. */
@NullMarked
package io.tidewater.cli.adoption;

import org.jspecify.annotations.NullMarked;
