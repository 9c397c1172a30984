/**
 * What a command opens on this machine: its pipeline, with the home's catalog and broker, and its
 * jobs.
 */
@NullMarked
package io.tidewater.cli.local;

import org.jspecify.annotations.NullMarked;
