/** Sending files to topics and printing side topics. */
@NullMarked
package io.tidewater.cli.topic;

import org.jspecify.annotations.NullMarked;
