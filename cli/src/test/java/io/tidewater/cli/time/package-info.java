/** Event time from end to end: watermarks, late events, repair, replay and waiting. */
@NullMarked
package io.tidewater.cli.time;

import org.jspecify.annotations.NullMarked;
