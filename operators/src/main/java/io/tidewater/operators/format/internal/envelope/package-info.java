/** What a record holds once it is out of its envelope: a plain row, or a database's change. */
@NullMarked
package io.tidewater.operators.format.internal.envelope;

import org.jspecify.annotations.NullMarked;
