/** Sets up the decoding of a pipeline's records. */
@NullMarked
package io.tidewater.jobs.decoding;

import org.jspecify.annotations.NullMarked;
