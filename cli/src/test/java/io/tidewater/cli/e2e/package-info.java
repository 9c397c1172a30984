/** Tests of whole runs: from Kafka through Flink to a table that is read back. */
@NullMarked
package io.tidewater.cli.e2e;

import org.jspecify.annotations.NullMarked;
