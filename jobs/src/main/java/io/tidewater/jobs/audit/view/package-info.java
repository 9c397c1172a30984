/** Compares a view with its query, which runs again as a Flink batch. */
@NullMarked
package io.tidewater.jobs.audit.view;

import org.jspecify.annotations.NullMarked;
