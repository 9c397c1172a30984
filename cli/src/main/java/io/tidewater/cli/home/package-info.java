/** The directory that holds local data, locks and logs. */
@NullMarked
package io.tidewater.cli.home;

import org.jspecify.annotations.NullMarked;
