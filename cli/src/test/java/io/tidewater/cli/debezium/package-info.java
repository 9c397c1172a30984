/** Debezium's change logs, from Kafka to the table. */
@NullMarked
package io.tidewater.cli.debezium;

import org.jspecify.annotations.NullMarked;
