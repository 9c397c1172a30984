/**
 * A Kafka source that says exactly what it has read. Start at {@link
 * io.tidewater.operators.source.TopicSource}.
 */
@NullMarked
package io.tidewater.operators.source;

import org.jspecify.annotations.NullMarked;
