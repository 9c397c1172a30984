/** Pipelines with many tables, from topic to table. */
@NullMarked
package io.tidewater.cli.many;

import org.jspecify.annotations.NullMarked;
