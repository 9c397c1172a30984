/** The job that keeps a table equal to a query of other tables. */
@NullMarked
package io.tidewater.jobs.view;

import org.jspecify.annotations.NullMarked;
