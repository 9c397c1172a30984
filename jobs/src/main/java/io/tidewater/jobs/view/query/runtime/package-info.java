/** What runs beside Flink's operators, where they would not give a query's result. */
@NullMarked
package io.tidewater.jobs.view.query.runtime;

import org.jspecify.annotations.NullMarked;
