/** Finds private fields in the bytes of a record, and removes their values. */
@NullMarked
package io.tidewater.operators.format.internal.redact;

import org.jspecify.annotations.NullMarked;
