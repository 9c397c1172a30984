/**
 * What Flink's compiled plan of a query shows. The planner's own classes are behind a class loader.
 */
@NullMarked
package io.tidewater.jobs.view.query.plan;

import org.jspecify.annotations.NullMarked;
