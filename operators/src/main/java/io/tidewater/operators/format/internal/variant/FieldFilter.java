package io.tidewater.operators.format.internal.variant;

import org.jspecify.annotations.Nullable;

/** Keeps the private parts of a value out of its variant. */
public interface FieldFilter {
  /** Keeps everything. */
  FieldFilter NONE =
      new FieldFilter() {
        @Override
        public FieldFilter inField(String name) {
          return this;
        }

        @Override
        public String shown(String text) {
          return text;
        }
      };

  /** The filter for a field of the object at this place; null to leave the field out. */
  @Nullable FieldFilter inField(String name);

  /** What is stored for a string at this place. */
  String shown(String text);
}
