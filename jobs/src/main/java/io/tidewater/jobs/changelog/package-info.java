/** What keeps a change log from putting rows where they do not belong. */
@NullMarked
package io.tidewater.jobs.changelog;

import org.jspecify.annotations.NullMarked;
