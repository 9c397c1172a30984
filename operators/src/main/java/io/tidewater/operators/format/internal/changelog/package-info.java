/**
 * What the change logs of Canal, Maxwell, GoldenGate and DMS share: their order, and changes of
 * key.
 */
@NullMarked
package io.tidewater.operators.format.internal.changelog;

import org.jspecify.annotations.NullMarked;
