/** JMH benchmarks of single steps, which {@code benchmarks/micro} runs. */
@NullMarked
package io.tidewater.benchmarks.micro;

import org.jspecify.annotations.NullMarked;
