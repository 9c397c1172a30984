/** Keeps one topic from nulling the columns of another in a table of whole rows. */
@NullMarked
package io.tidewater.streams.internal.fields;

import org.jspecify.annotations.NullMarked;
