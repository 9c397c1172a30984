/** Reads Canal's flat messages. */
@NullMarked
package io.tidewater.operators.format.internal.canal;

import org.jspecify.annotations.NullMarked;
