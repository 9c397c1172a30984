package io.tidewater.operators.format.internal.select;

import java.io.Serializable;
import java.util.List;

/** The scalar at this path has this text. */
public record FieldCondition(List<String> field, String text) implements Serializable {}
