/** Reads JSON by the JSON Schema that a registry has for it. */
@NullMarked
package io.tidewater.operators.format.internal.jsonschema;

import org.jspecify.annotations.NullMarked;
