/** Writes Iceberg's generic values as JSON. */
@NullMarked
package io.tidewater.jobs.json;

import org.jspecify.annotations.NullMarked;
