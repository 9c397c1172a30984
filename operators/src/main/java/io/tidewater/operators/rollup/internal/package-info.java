/**
 * The aggregate functions, and the forms in which a rollup keeps values and times. Not public API.
 */
@NullMarked
package io.tidewater.operators.rollup.internal;

import org.jspecify.annotations.NullMarked;
