/** Late events, and the operator that puts them and dead letters into their side topics. */
@NullMarked
package io.tidewater.operators.late;

import org.jspecify.annotations.NullMarked;
