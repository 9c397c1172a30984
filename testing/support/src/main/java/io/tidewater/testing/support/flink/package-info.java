/** Makes the Flink clusters that tests start cheaper. */
@NullMarked
package io.tidewater.testing.support.flink;

import org.jspecify.annotations.NullMarked;
