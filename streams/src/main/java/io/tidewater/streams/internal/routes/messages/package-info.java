/** What passes between the operators of a job with many tables. */
@NullMarked
package io.tidewater.streams.internal.routes.messages;

import org.jspecify.annotations.NullMarked;
