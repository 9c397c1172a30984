/** Table properties, within the limits that catalogs set. */
@NullMarked
package io.tidewater.sinks.properties;

import org.jspecify.annotations.NullMarked;
