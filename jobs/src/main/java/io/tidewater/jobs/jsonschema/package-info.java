/** How a pipeline reads JSON that names a schema in a registry. */
@NullMarked
package io.tidewater.jobs.jsonschema;

import org.jspecify.annotations.NullMarked;
