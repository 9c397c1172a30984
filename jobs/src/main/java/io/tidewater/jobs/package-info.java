/** The Flink jobs. Each only wires the libraries together. */
@NullMarked
package io.tidewater.jobs;

import org.jspecify.annotations.NullMarked;
