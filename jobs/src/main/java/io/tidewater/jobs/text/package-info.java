/** Turns the bytes of a small file that a user wrote into text. */
@NullMarked
package io.tidewater.jobs.text;

import org.jspecify.annotations.NullMarked;
