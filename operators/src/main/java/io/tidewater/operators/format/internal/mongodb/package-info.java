/** Reads the documents and keys that Debezium's MongoDB connector writes as text. */
@NullMarked
package io.tidewater.operators.format.internal.mongodb;

import org.jspecify.annotations.NullMarked;
