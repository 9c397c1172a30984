/**
 * The two services through which a lower package reaches a higher one. They are listed in {@code
 * META-INF/services}.
 */
@NullMarked
package io.tidewater.sinks.internal.services;

import org.jspecify.annotations.NullMarked;
