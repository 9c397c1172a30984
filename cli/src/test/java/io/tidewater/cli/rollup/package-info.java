/** Tests of rollups through the command, against answers that are worked out in one batch. */
@NullMarked
package io.tidewater.cli.rollup;

import org.jspecify.annotations.NullMarked;
