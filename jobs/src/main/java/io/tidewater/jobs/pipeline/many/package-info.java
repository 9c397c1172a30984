/**
 * A pipeline file with many tables: its entries, and the table that each topic and text goes to.
 */
@NullMarked
package io.tidewater.jobs.pipeline.many;

import org.jspecify.annotations.NullMarked;
