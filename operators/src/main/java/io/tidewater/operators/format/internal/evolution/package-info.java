/** Chooses the columns for each record, and adds or widens columns when a record needs it. */
@NullMarked
package io.tidewater.operators.format.internal.evolution;

import org.jspecify.annotations.NullMarked;
