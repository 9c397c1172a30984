/** A job with many tables under kills, conflicts, outages and changes to its file. */
@NullMarked
package io.tidewater.cli.many.faults;

import org.jspecify.annotations.NullMarked;
