/** Reads the output of Oracle GoldenGate's JSON operation formatter. */
@NullMarked
package io.tidewater.operators.format.internal.goldengate;

import org.jspecify.annotations.NullMarked;
