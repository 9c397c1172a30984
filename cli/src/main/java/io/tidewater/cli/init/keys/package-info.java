/** Whether a sample's records replace each other, and by which key, order and mark of a delete. */
@NullMarked
package io.tidewater.cli.init.keys;

import org.jspecify.annotations.NullMarked;
