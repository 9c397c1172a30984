/** What Tidewater records about a table in its properties, within the limits that catalogs set. */
@NullMarked
package io.tidewater.sinks.model;

import org.jspecify.annotations.NullMarked;
