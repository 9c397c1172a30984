/** Running a job on a Flink cluster inside the command's own process. */
@NullMarked
package io.tidewater.cli.run;

import org.jspecify.annotations.NullMarked;
