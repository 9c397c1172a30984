/**
 * What the source tracks for each partition: its split, its offsets and its watermark. Not public
 * API.
 */
@NullMarked
package io.tidewater.operators.source.internal;

import org.jspecify.annotations.NullMarked;
