package io.tidewater.sinks.internal.settings;

import io.tidewater.sinks.internal.schema.EvolvedColumns;
import io.tidewater.sinks.internal.schema.RowTypes;
import java.io.Serializable;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * What all parts of one sink agree on. It is fixed when the job graph is built.
 *
 * @param job the name under which the sink keeps its progress
 * @param rows the columns of incoming rows, in their order, with the table's field ids
 * @param key empty if the sink only appends
 * @param bucket the partition field that decides which writer owns a key, if there is one
 * @param nullableKey the key columns in which a null is a value like any other
 * @param guard null if rows of any source may replace each other
 * @param interval null if rows may overlap in time
 * @param isPartial whether a row may leave columns out
 * @param isMirror whether each key's rows are those of one database table
 */
public record SinkLayout(
    String tableName,
    String tableId,
    String job,
    Schema rows,
    List<String> key,
    List<String> orderBy,
    @Nullable Bucket bucket,
    List<String> nullableKey,
    ErasureSecret secret,
    @Nullable Guard guard,
    @Nullable Interval interval,
    boolean isPartial,
    boolean isMirror)
    implements Serializable {

  private static final String BUCKET = "bucket[";

  /** A {@code bucket} transform on a key column. */
  public record Bucket(int fieldId, String transform) implements Serializable {
    public boolean is(PartitionField field) {
      return field.sourceId() == fieldId && field.transform().toString().equals(transform);
    }

    public int count() {
      return Integer.parseInt(transform.substring(BUCKET.length(), transform.length() - 1));
    }
  }

  /** A rule on sources, and the key that it holds for: in a history, without the time. */
  public record Guard(VersionRule rule, List<String> key) implements Serializable {}

  /** The timestamp columns between which a row holds. The start is part of the key. */
  public record Interval(String start, String end) implements Serializable {}

  public static SinkLayout of(
      Table table, String name, String job, Schema rows, List<String> key, List<String> orderBy) {
    List<Integer> keyIds = fields(rows, key).stream().map(NestedField::fieldId).toList();
    Bucket bucket =
        table.spec().fields().stream()
            .filter(field -> keyIds.contains(field.sourceId()) && isBucket(field))
            .map(field -> new Bucket(field.sourceId(), field.transform().toString()))
            .findFirst()
            .orElse(null);
    return new SinkLayout(
        name,
        table.uuid().toString(),
        job,
        rows,
        List.copyOf(key),
        List.copyOf(orderBy),
        bucket,
        List.of(),
        ErasureSecret.NONE,
        null,
        null,
        false,
        false);
  }

  /** Starts a copy with other settings. */
  public Builder toBuilder() {
    return new Builder(this);
  }

  /** The layout under the guard's key. All rows of one such key go to one writer. */
  public SinkLayout guarded() {
    return guard == null || guard.key.equals(key)
        ? this
        : toBuilder().keyWithoutBucket(guard.key).build();
  }

  /** The key columns without which a row has no key. */
  public List<String> mandatoryKey() {
    return key.stream().filter(name -> !nullableKey.contains(name)).toList();
  }

  public static boolean isBucket(PartitionField field) {
    return field.transform().toString().startsWith(BUCKET);
  }

  public boolean isKeyed() {
    return !key.isEmpty();
  }

  public List<Integer> keyFieldIds() {
    return fields(rows, key).stream().map(NestedField::fieldId).toList();
  }

  /**
   * The key and version columns, each once: all that the index needs of a stored row. They are of
   * their widest types, which read every file and encode like the narrower ones.
   */
  public Schema identity() {
    return identityIn(rows);
  }

  /** The same columns, with the field ids that they have in another table. */
  public Schema identityIn(Schema other) {
    Set<String> names = new LinkedHashSet<>(key);
    names.addAll(orderBy);
    return new Schema(
        fields(other, List.copyOf(names)).stream()
            .map(field -> RowTypes.field(field, field.name(), EvolvedColumns.widest(field.type())))
            .toList());
  }

  /** Where a top-level column is. Unlike Iceberg's look-up, this takes a dot as part of a name. */
  public static int position(Schema schema, String name) {
    for (int i = 0; i < schema.columns().size(); i++) {
      if (schema.columns().get(i).name().equals(name)) {
        return i;
      }
    }
    throw new IllegalArgumentException(
        "There is no column %s among %s"
            .formatted(name, schema.columns().stream().map(NestedField::name).toList()));
  }

  private static List<NestedField> fields(Schema schema, List<String> names) {
    return names.stream().map(name -> schema.columns().get(position(schema, name))).toList();
  }

  /** Changes the optional settings of a layout. */
  public static final class Builder {
    private final SinkLayout base;
    private List<String> key;
    private List<String> orderBy;
    private @Nullable Bucket bucket;
    private List<String> nullableKey;
    private ErasureSecret secret;
    private @Nullable Guard guard;
    private @Nullable Interval interval;
    private boolean isPartial;
    private boolean isMirror;

    private Builder(SinkLayout base) {
      this.base = base;
      this.key = base.key;
      this.orderBy = base.orderBy;
      this.bucket = base.bucket;
      this.nullableKey = base.nullableKey;
      this.secret = base.secret;
      this.guard = base.guard;
      this.interval = base.interval;
      this.isPartial = base.isPartial;
      this.isMirror = base.isMirror;
    }

    public Builder nullableKey(List<String> columns) {
      this.nullableKey = List.copyOf(columns);
      return this;
    }

    public Builder secret(ErasureSecret newSecret) {
      this.secret = newSecret;
      return this;
    }

    public Builder interval(@Nullable Interval newInterval) {
      this.interval = newInterval;
      return this;
    }

    public Builder partial(boolean takesPartialRows) {
      this.isPartial = takesPartialRows;
      return this;
    }

    public Builder mirror(boolean copiesDatabase) {
      this.isMirror = copiesDatabase;
      return this;
    }

    /** Also appends the rule's columns to the version. */
    public Builder guard(Guard newGuard) {
      this.guard = newGuard;
      this.orderBy =
          Stream.concat(orderBy.stream(), newGuard.rule.columns().stream()).distinct().toList();
      return this;
    }

    private Builder keyWithoutBucket(List<String> columns) {
      this.key = columns;
      this.bucket = null;
      return this;
    }

    public SinkLayout build() {
      return new SinkLayout(
          base.tableName,
          base.tableId,
          base.job,
          base.rows,
          key,
          orderBy,
          bucket,
          nullableKey,
          secret,
          guard,
          interval,
          isPartial,
          isMirror);
    }
  }
}
