/** Reads what AWS Database Migration Service writes to Kafka. */
@NullMarked
package io.tidewater.operators.format.internal.dms;

import org.jspecify.annotations.NullMarked;
