/**
 * A whole job from Kafka topics to an Iceberg table. Start at {@link
 * io.tidewater.streams.TableStream}.
 */
@NullMarked
package io.tidewater.streams;

import org.jspecify.annotations.NullMarked;
