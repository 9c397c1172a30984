/** What an audit has found, as text and as JSON. */
@NullMarked
package io.tidewater.jobs.audit.report;

import org.jspecify.annotations.NullMarked;
