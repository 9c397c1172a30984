/** Tells from a record that has failed which format it is really in. */
@NullMarked
package io.tidewater.operators.format.internal.recognition;

import org.jspecify.annotations.NullMarked;
