/**
 * Rewrites a side topic for an erasure, and reads such a topic under its original offsets. Not
 * public API.
 */
@NullMarked
package io.tidewater.operators.side.internal;

import org.jspecify.annotations.NullMarked;
