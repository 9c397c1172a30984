/** Avro from end to end, with a stand-in for the schema registry. */
@NullMarked
package io.tidewater.cli.avro;

import org.jspecify.annotations.NullMarked;
