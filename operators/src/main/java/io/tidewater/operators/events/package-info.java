/** The records of a change log, where they are taken for events that each count once. */
@NullMarked
package io.tidewater.operators.events;

import org.jspecify.annotations.NullMarked;
