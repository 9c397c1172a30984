/** Keeps a table equal to a changelog that was computed from other tables. */
@NullMarked
package io.tidewater.sinks.view;

import org.jspecify.annotations.NullMarked;
