/** What a sample's fields hold: their values, the words of their names, and their types. */
@NullMarked
package io.tidewater.cli.init.fields;

import org.jspecify.annotations.NullMarked;
