/** Taking a table over from a job that used Flink's Kafka source and Iceberg's sink. */
@NullMarked
package io.tidewater.cli.migrate;

import org.jspecify.annotations.NullMarked;
