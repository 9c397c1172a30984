/** The signs that come before trouble: what they measure, and when they warn. */
@NullMarked
package io.tidewater.jobs.health;

import org.jspecify.annotations.NullMarked;
