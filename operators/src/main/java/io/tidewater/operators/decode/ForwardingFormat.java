package io.tidewater.operators.decode;

import java.util.List;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.RowType;

/** A format that wraps the decoders of another, and has that one's rows. */
@Internal
public interface ForwardingFormat extends RecordFormat {
  /** The one that it wraps. */
  RecordFormat format();

  @Override
  default RowType rowType() {
    return format().rowType();
  }

  @Override
  default List<String> sourceFields() {
    return format().sourceFields();
  }
}
