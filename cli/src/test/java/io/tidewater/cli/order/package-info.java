/** A model of Debezium and its databases, and the order that jobs give its records. */
@NullMarked
package io.tidewater.cli.order;

import org.jspecify.annotations.NullMarked;
