package io.tidewater.sinks.upkeep;

import io.tidewater.sinks.Staging;
import io.tidewater.sinks.TableSink;
import io.tidewater.sinks.internal.erasure.BanRecord;
import io.tidewater.sinks.internal.erasure.BannedSubjects;
import io.tidewater.sinks.internal.erasure.SubjectHasher;
import io.tidewater.sinks.internal.files.FileNames;
import io.tidewater.sinks.internal.schema.RowTypes;
import io.tidewater.sinks.internal.settings.ErasureSecret;
import io.tidewater.sinks.internal.settings.SinkLayout;
import io.tidewater.sinks.model.TableColumns;
import io.tidewater.sinks.upkeep.ErasureTraces.Finding;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.table.data.GenericRowData;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.flink.RowDataWrapper;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * Erases subjects from a table and its tombstones, for good, while sinks write them: {@link #ban},
 * wait until each running job {@link #hasReached} it, {@link #remove}, {@link #prove}. After a
 * crash, begin again.
 */
public final class Erasure {
  /**
   * What the name of the table of erased subjects has after that of the table which they are about.
   */
  public static final String TABLE_SUFFIX = BanRecord.SUFFIX;

  /**
   * What was removed.
   *
   * @param mentions other rows, from whose {@code _extra} a subject was taken
   * @param pendingFilesDeleted files that a stopped job's checkpoint would have committed; it must
   *     then start without that state
   */
  public record Removed(
      long rows,
      long mentions,
      long filesRewritten,
      long snapshotsExpired,
      long filesDeleted,
      long pendingFilesDeleted) {}

  /**
   * What was found, in sentences that do not name the subject. The proof holds if there are none.
   */
  public record Proof(long filesDecoded, List<String> traces) {}

  /**
   * What an erasure would remove now.
   *
   * @param found the hashes of the subjects that were met
   * @param heldBy the tags and branches that hold a subject, and would fail the proof
   */
  public record Preview(
      long rows,
      long mentions,
      long files,
      long snapshots,
      Set<String> found,
      List<String> heldBy) {}

  private final Catalog catalog;
  private final MaintainedTable main;
  private final int fieldId;
  private final List<String> hashes = new ArrayList<>();
  private final ErasureSecret secret;
  private final Path scratch;
  private Instant bannedAt = Instant.now();
  private @Nullable SinkLayout layout;

  /**
   * Changes nothing yet.
   *
   * @param fieldId of a column that is not nested in a list or a map
   * @param values as the sink's rows hold them, or as a {@link String} if one does not fit the
   *     column, and so can only be in {@code _extra}
   */
  public Erasure(
      Catalog catalog,
      String table,
      int fieldId,
      List<Object> values,
      String secret,
      Path scratch) {
    this.catalog = catalog;
    this.main = MaintainedTable.load(catalog, table);
    this.fieldId = fieldId;
    this.secret = new ErasureSecret(secret);
    this.scratch = scratch;
    Type type = main.table.schema().findType(fieldId);
    if (type == null
        || !type.isPrimitiveType()
        || main.table.schema().accessorForField(fieldId) == null) {
      throw new IllegalArgumentException(
          "Table " + table + " has no plain column with field id " + fieldId);
    }
    hashes.addAll(hashesOf(type, values, this.secret));
  }

  /**
   * Names the sink that writes the table, which a history's changes need: a subject's change then
   * becomes a delete, as it does in that sink.
   */
  public void writtenBy(TableSink sink) {
    this.layout =
        SinkLayout.of(
            main.table, main.name, "erase", sink.columns(), sink.key(), sink.versionColumns());
  }

  /** Searches the table and its tombstones. It bans nothing, and changes nothing. */
  public Preview preview() {
    var unused = bans(main);
    return new ErasurePreview(hashes, secret).of(main, fieldIds());
  }

  /** The subjects' keyed hashes, in their order. */
  public List<String> hashes() {
    return List.copyOf(hashes);
  }

  /** Commits the hashes, from when on sinks keep the subjects out. Returns a time just before. */
  public Instant ban() {
    bannedAt = Instant.now();
    var unused = bans(main);
    fieldIds().forEach(this::ban);
    return bannedAt;
  }

  /** Bans these subjects too, of which only the hashes are known. */
  void banAlso(List<String> more) {
    hashes.addAll(more);
    var unused = ban();
  }

  /** The column in the tombstones, if they have it, and then in the table. */
  private Map<MaintainedTable, Integer> fieldIds() {
    Map<MaintainedTable, Integer> ids = new LinkedHashMap<>();
    MaintainedTable tombstones = main.tombstones;
    if (tombstones != null) {
      NestedField inMain =
          TableColumns.of(main.table, tombstones.table.schema()).known().asStruct().field(fieldId);
      NestedField column =
          inMain == null ? null : tombstones.table.schema().asStruct().field(inMain.name());
      if (column != null) {
        ids.put(tombstones, column.fieldId());
      }
    }
    ids.put(main, fieldId);
    return ids;
  }

  /**
   * Whether a job has committed all that it had begun to write at that time. One that is idle never
   * does.
   */
  public boolean hasReached(String job, Instant ban) {
    return main.progress().of(job).batch().cutAt() > ban.toEpochMilli();
  }

  /**
   * Rewrites the files that hold any banned subject, expires the snapshots that have them, and
   * deletes them.
   */
  public Removed remove(Instant ban) {
    bannedAt = ban;
    ErasureSweep sweep = new ErasureSweep(main, this::bans, layout, scratch);
    sweep.run(ban);
    return sweep.removed();
  }

  /** Decodes every file that the tables have, or that lies in their folders. */
  public Proof prove() {
    List<String> found = new ArrayList<>();
    long decoded = 0;
    for (MaintainedTable kept : main.both()) {
      BannedSubjects bans = bans(kept);
      if (!bans.fieldIds().isEmpty()) {
        TableFolder folder = new TableFolder(kept);
        ErasureTraces traces = new ErasureTraces(kept.at(folder.head), bans);
        traces
            .inSnapshots(folder)
            .forEach(
                (file, snapshot) ->
                    found.add(
                        "%s: %s holds a subject in %s"
                            .formatted(kept.name, describe(snapshot, folder.head), file)));
        for (String location : traces.inMetadataFiles(folder)) {
          found.add(
              "%s: the metadata file %s names a subject's partition"
                  .formatted(kept.name, FileNames.nameOf(location)));
        }
        searchStrays(kept, folder, traces, found);
        decoded += traces.filesDecoded;
      }
    }
    if (!found.isEmpty() && Staging.isHolding(main.table)) {
      found.add(
          main.name
              + ": data is staged, and discarding it would need old snapshots; publish or discard it first");
    }
    return new Proof(decoded, found);
  }

  private void searchStrays(
      MaintainedTable kept, TableFolder folder, ErasureTraces traces, List<String> found) {
    if (folder.obstacle() != null) {
      found.add(
          "%s: files that it does not know may be left, because %s"
              .formatted(kept.name, folder.obstacle()));
    }
    for (FileInfo file : folder.strays()) {
      Finding finding = traces.in(file.location());
      // A file that is being written cannot be read, and if it was begun since the ban it need not
      // be.
      if (finding == Finding.TAINTED
          || (finding == Finding.UNREADABLE && file.createdAtMillis() < bannedAt.toEpochMilli())) {
        found.add(
            "%s: the stray file %s %s"
                .formatted(
                    kept.name,
                    FileNames.nameOf(file.location()),
                    finding == Finding.TAINTED ? "holds a subject" : "cannot be decoded"));
      }
    }
  }

  private static String describe(Snapshot snapshot, TableMetadata table) {
    return table.refs().entrySet().stream()
        .filter(ref -> ref.getValue().snapshotId() == snapshot.snapshotId())
        .map(ref -> (ref.getValue().isTag() ? "tag " : "branch ") + ref.getKey())
        .findFirst()
        .orElse("snapshot " + snapshot.snapshotId());
  }

  private void ban(MaintainedTable kept, int id) {
    kept.commit(
        (draft, unused) -> {
          BanRecord.add(catalog, draft.table(), storeName(), id, hashes, secret);
          // A REST catalog would let a change of properties alone pass another commit.
          kept.carrying(draft, draft.table().newAppend());
        });
  }

  /** The tombstones share the table's. */
  private String storeName() {
    return main.table.properties().getOrDefault(BanRecord.TABLE, main.name + BanRecord.SUFFIX);
  }

  private BannedSubjects bans(MaintainedTable kept) {
    return BannedSubjects.of(kept.at(kept.refresh()), catalog::loadTable, secret);
  }

  static List<String> hashesOf(Type type, List<Object> values, ErasureSecret secret) {
    Schema column = new Schema(NestedField.optional(1, "subject", type));
    RowDataWrapper wrapper = new RowDataWrapper(RowTypes.rowType(column), column.asStruct());
    SubjectHasher hasher = new SubjectHasher(secret);
    return values.stream()
        .map(
            value ->
                value instanceof String misfit
                    ? hasher.hashOfMisfit(misfit)
                    : hasher.hash(wrapper.wrap(GenericRowData.of(value)).get(0, Object.class)))
        .toList();
  }
}
