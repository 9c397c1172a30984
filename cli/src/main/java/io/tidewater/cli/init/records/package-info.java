/** The records of a sample, as they were read: their frames, their Kafka keys and their tool. */
@NullMarked
package io.tidewater.cli.init.records;

import org.jspecify.annotations.NullMarked;
