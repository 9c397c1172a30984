/** Finds fields in a record's bytes, and takes their values out. Not part of the public API. */
@NullMarked
package io.tidewater.operators.redact;

import org.jspecify.annotations.NullMarked;
