/** Changes of a source's columns that leave a table's older rows behind, and their remedies. */
@NullMarked
package io.tidewater.jobs.notice;

import org.jspecify.annotations.NullMarked;
