/** How a record that is read a second time finds the row that it gave the first time. */
@NullMarked
package io.tidewater.jobs.replay;

import org.jspecify.annotations.NullMarked;
