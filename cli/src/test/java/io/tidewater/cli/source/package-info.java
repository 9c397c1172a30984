/** The Kafka source, {@code run} and {@code status}, tested through the command. */
@NullMarked
package io.tidewater.cli.source;

import org.jspecify.annotations.NullMarked;
