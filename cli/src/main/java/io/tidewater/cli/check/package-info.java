/** What {@code check --connect} asks of the brokers, the catalog and the home. */
@NullMarked
package io.tidewater.cli.check;

import org.jspecify.annotations.NullMarked;
