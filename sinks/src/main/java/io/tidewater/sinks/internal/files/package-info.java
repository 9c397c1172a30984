/** Reading and writing the files of a table. */
@NullMarked
package io.tidewater.sinks.internal.files;

import org.jspecify.annotations.NullMarked;
