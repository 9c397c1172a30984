/** Tests of going on from a savepoint, with another pipeline file or with a later release. */
@NullMarked
package io.tidewater.cli.upgrade;

import org.jspecify.annotations.NullMarked;
