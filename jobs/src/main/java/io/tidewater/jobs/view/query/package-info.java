/** A view's query, as Flink's planner sees it. */
@NullMarked
package io.tidewater.jobs.view.query;

import org.jspecify.annotations.NullMarked;
