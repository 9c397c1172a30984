/** Side topics, which hold records that did not go into the table. */
@NullMarked
package io.tidewater.operators.side;

import org.jspecify.annotations.NullMarked;
