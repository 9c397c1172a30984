package io.tidewater.streams.internal.steps;

import io.tidewater.operators.decode.Column;
import java.io.Serializable;

/** Where a column's value is while the steps run. Each map writes a slot of its own. */
record Slot(Column column, int position) implements Serializable {}
