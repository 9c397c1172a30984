/** Where a pipeline stands, as its table tells it. */
@NullMarked
package io.tidewater.cli.status;

import org.jspecify.annotations.NullMarked;
