/** The benchmarks of views, which need no broker. */
@NullMarked
package io.tidewater.benchmarks.views;

import org.jspecify.annotations.NullMarked;
