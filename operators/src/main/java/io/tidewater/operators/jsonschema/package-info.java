/** JSON that names its schema in a registry. */
@NullMarked
package io.tidewater.operators.jsonschema;

import org.jspecify.annotations.NullMarked;
