/**
 * Reads Debezium's envelope in any encoding, and puts its changes in the order of the database's
 * log.
 */
@NullMarked
package io.tidewater.operators.format.internal.debezium;

import org.jspecify.annotations.NullMarked;
