package io.tidewater.operators.format.internal.select;

import io.tidewater.operators.decode.BadValueException;
import io.tidewater.operators.decode.Encoding;
import io.tidewater.operators.decode.RecordField;
import java.io.Reader;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A field of values in some encoding. This is public only for Tidewater's own jobs.
 *
 * @param encodingName equal for encodings that read the same bytes alike
 */
public record EncodedField(
    Encoding encoding, String encodingName, List<String> path, boolean isOfChangeLog)
    implements RecordField {

  @Override
  public Reader newReader() {
    Encoding.Reader values = encoding.newReader();
    FieldFinder finder = new FieldFinder(path);
    return record -> {
      try {
        return finder.textIn(values.skimValue(Objects.requireNonNull(record.value()), record));
      } catch (BadValueException e) {
        throw e.withoutValues();
      }
    };
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof EncodedField field
        && encodingName.equals(field.encodingName)
        && path.equals(field.path);
  }

  @Override
  public int hashCode() {
    return 31 * encodingName.hashCode() + path.hashCode();
  }
}
