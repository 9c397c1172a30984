/** The checks that new data must pass before a table's main branch shows it. */
@NullMarked
package io.tidewater.jobs.publish;

import org.jspecify.annotations.NullMarked;
