/** The values of a record, as JSON text or as typed values, and the cursor that reads both. */
@NullMarked
package io.tidewater.operators.format.internal.values;

import org.jspecify.annotations.NullMarked;
