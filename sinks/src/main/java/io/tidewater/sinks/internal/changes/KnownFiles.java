package io.tidewater.sinks.internal.changes;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.sinks.internal.files.LiveFiles;
import io.tidewater.sinks.internal.index.KeyHash;
import io.tidewater.sinks.internal.lineage.SnapshotMark;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ContentFileParser;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * The data files of one table whose rows are in the job's state. Comparing a snapshot with these,
 * and not with an older snapshot, needs nothing that may have expired, and takes a rollback, an
 * erasure or another engine's commit like any other change.
 */
public final class KnownFiles {
  private record Known(int number, long deletes) {}

  /** Chooses the number of a new file. */
  public interface Numbers {
    /** One that is at least the lowest. */
    int next(int lowest, long rows);
  }

  /** What happened to one file; a null file has gone. */
  public record Move(int number, @Nullable DataFile file, List<DeleteFile> deletes, boolean isNew) {
    public FileOrder order(int input, long step, Table table, boolean cancelsNothing) {
      return new FileOrder(
          input,
          step,
          number,
          file == null ? null : json(file, table),
          deletes.stream().map(each -> json(each, table)).toArray(String[]::new),
          table.schema().schemaId() + "/" + table.specs().size(),
          cancelsNothing,
          null,
          false);
    }

    private static String json(ContentFile<?> file, Table table) {
      return ContentFileParser.toJson(
          file, Objects.requireNonNull(table.specs().get(file.specId())));
    }
  }

  private final String uuid;
  private String reading;
  private Map<String, Known> files = new HashMap<>();
  private long snapshot = SnapshotMark.EMPTY.id();
  private int nextNumber;
  private boolean isLoaded;

  public KnownFiles(FollowedTable table) {
    this(table.uuid(), table.reading());
  }

  private KnownFiles(String uuid, String reading) {
    this.uuid = uuid;
    this.reading = reading;
  }

  /** Whether the files have once been all of a snapshot's. */
  public boolean isLoaded() {
    return isLoaded;
  }

  /**
   * Makes these the snapshot's files, and says what that takes.
   *
   * @param firstRows until {@link #isLoaded}, new files are taken only up to about this many rows
   */
  public List<Move> moveTo(FollowedTable table, LiveFiles live, Numbers numbers, long firstRows) {
    if (!uuid.equals(table.uuid())) {
      throw table.gone();
    }
    boolean isStale = !reading.equals(table.reading());
    Map<String, Known> next = new HashMap<>();
    List<Move> moves = new ArrayList<>();
    long room = isLoaded ? Long.MAX_VALUE : firstRows;
    boolean isWhole = true;
    for (DataFile file : live.all()) {
      List<DeleteFile> deletes = live.deletesOf(file);
      long digest = digestOf(deletes);
      Known known = isStale ? null : files.remove(file.location());
      if (known == null && room <= 0) {
        isWhole = false;
        continue;
      }
      int number = known == null ? numbers.next(nextNumber, file.recordCount()) : known.number;
      if (known == null) {
        nextNumber = Math.incrementExact(number);
        room -= file.recordCount();
      }
      if (known == null || known.deletes != digest) {
        moves.add(new Move(number, file, deletes, known == null));
      }
      next.put(file.location(), new Known(number, digest));
    }
    files.values().forEach(gone -> moves.add(new Move(gone.number, null, List.of(), false)));
    files = next;
    snapshot = live.mark().id();
    reading = table.reading();
    isLoaded = isWhole;
    return moves;
  }

  /** What stands for a file of the last snapshot, which has not changed. */
  public Move unmoved(DataFile file, LiveFiles live) {
    return new Move(
        Objects.requireNonNull(files.get(file.location())).number,
        file,
        live.deletesOf(file),
        false);
  }

  /** The id of the last snapshot. */
  long snapshot() {
    return snapshot;
  }

  public void write(DataOutput out) throws IOException {
    out.writeUTF(uuid);
    out.writeUTF(reading);
    out.writeLong(snapshot);
    out.writeInt(nextNumber);
    out.writeBoolean(isLoaded);
    out.writeInt(files.size());
    for (Map.Entry<String, Known> each : files.entrySet()) {
      out.writeUTF(each.getKey());
      out.writeInt(each.getValue().number);
      out.writeLong(each.getValue().deletes);
    }
  }

  public static KnownFiles read(DataInput in) throws IOException {
    KnownFiles known = new KnownFiles(in.readUTF(), in.readUTF());
    known.snapshot = in.readLong();
    known.nextNumber = in.readInt();
    known.isLoaded = in.readBoolean();
    for (int left = in.readInt(); left > 0; left--) {
      known.files.put(in.readUTF(), new Known(in.readInt(), in.readLong()));
    }
    return known;
  }

  /** A sum, since their order means nothing. */
  private static long digestOf(List<DeleteFile> deletes) {
    long digest = 0;
    for (DeleteFile each : deletes) {
      digest += KeyHash.of((each.location() + "@" + each.contentOffset()).getBytes(UTF_8));
    }
    return digest;
  }
}
