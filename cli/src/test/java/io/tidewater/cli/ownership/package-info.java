/** Records that must stay out of a table, or count in it only once. */
@NullMarked
package io.tidewater.cli.ownership;

import org.jspecify.annotations.NullMarked;
