/** The files and tables that a backfill reads. */
@NullMarked
package io.tidewater.cli.backfill;

import org.jspecify.annotations.NullMarked;
