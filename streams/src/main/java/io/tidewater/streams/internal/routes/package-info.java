/**
 * The operators of a job that writes many tables: one source, one set of writers and one committer
 * for all.
 */
@NullMarked
package io.tidewater.streams.internal.routes;

import org.jspecify.annotations.NullMarked;
