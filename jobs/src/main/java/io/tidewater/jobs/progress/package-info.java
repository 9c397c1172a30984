/** What a pipeline's jobs have stored of their progress in its tables, and how to read it. */
@NullMarked
package io.tidewater.jobs.progress;

import org.jspecify.annotations.NullMarked;
