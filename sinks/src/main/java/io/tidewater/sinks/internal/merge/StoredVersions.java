package io.tidewater.sinks.internal.merge;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidewater.sinks.internal.ConflictException;
import io.tidewater.sinks.internal.index.KeyHash;
import io.tidewater.sinks.model.VersionsColumn;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The value of a row's {@code _versions}. See {@code docs/formats.md} for its bytes. */
public final class StoredVersions {
  private static final int FORMAT = 1;
  private static final int IS_WHOLE = 1;
  private static final int MAY_BE_EDITED = 2;

  /**
   * The columns and the fields of {@code _extra} that have one version.
   *
   * @param version null for the row's own
   * @param fields the hashes of their names, since a name may be private
   */
  @SuppressWarnings("ArrayRecordComponent") // Copying the bytes would slow every row.
  record Group(byte @Nullable [] version, List<Integer> fieldIds, List<Integer> fields) {}

  final List<Group> groups;

  /** Whether the columns that no group lists were all carried at the row's version. */
  final boolean isWhole;

  final boolean mayBeEdited;

  StoredVersions(List<Group> groups, boolean isWhole, boolean mayBeEdited) {
    this.groups = groups;
    this.isWhole = isWhole;
    this.mayBeEdited = mayBeEdited;
  }

  /** Whether a delete at this version would take a value from a newer row that has these bytes. */
  public static boolean reachDownTo(byte[] stored, byte[] deletedAt, String table) {
    return read(stored, table).groups.stream()
        .map(Group::version)
        .anyMatch(
            version ->
                version != null
                    && version.length > 0
                    && Arrays.compareUnsigned(version, deletedAt) <= 0);
  }

  /** By field id, the versions of those of a row's values that are older than the row. */
  public static Map<Integer, byte[]> ofOlderValues(byte[] stored, String table) {
    Map<Integer, byte[]> versions = new HashMap<>();
    for (Group group : read(stored, table).groups) {
      byte[] version = group.version;
      if (version != null) {
        group.fieldIds.forEach(id -> versions.put(id, version));
      }
    }
    return versions;
  }

  /**
   * Gives each listed column its version, and returns false if the bytes say more than that or give
   * a version that is not below the row's own. Columns of one version share one array.
   */
  static boolean readPlain(byte[] stored, byte[] own, MergedColumns columns, byte[][] versions) {
    ByteBuffer in = ByteBuffer.wrap(stored);
    try {
      boolean isPlain = in.get() == FORMAT && in.get() == 0;
      while (isPlain && in.hasRemaining()) {
        byte[] listed = readVersion(in);
        for (int left = readCount(in); left > 0; left--) {
          int position = columns.positionOf(readNumber(in));
          if (position >= 0) {
            versions[position] = listed == null ? own : listed;
          }
        }
        isPlain =
            readCount(in) == 0
                && (listed == null
                    || (listed.length > 0 && Arrays.compareUnsigned(listed, own) < 0));
      }
      return isPlain;
    } catch (BufferUnderflowException e) {
      return false;
    }
  }

  /** The other way. It empties the versions. */
  @SuppressWarnings("ReferenceEquality") // Columns of one version share one array.
  static void writePlain(byte[] own, MergedColumns columns, byte[][] versions, ByteBuffer out) {
    out.put((byte) FORMAT).put((byte) 0);
    for (int first = 0; first < versions.length; first++) {
      byte[] version = versions[first];
      if (version == VersionedRow.NEVER) {
        continue;
      }
      writeVersion(version == own ? null : version, out);
      int count = 0;
      for (int i = first; i < versions.length; i++) {
        count += versions[i] == version ? 1 : 0;
      }
      writeNumber(count, out);
      for (int i = first; i < versions.length; i++) {
        if (versions[i] == version) {
          writeNumber(columns.get(i).fieldId(), out);
          versions[i] = VersionedRow.NEVER;
        }
      }
      writeNumber(0, out);
    }
  }

  static int hashOf(String field) {
    return (int) KeyHash.of(field.getBytes(UTF_8));
  }

  static StoredVersions read(byte[] stored, String table) {
    ByteBuffer in = ByteBuffer.wrap(stored);
    try {
      if (in.get() != FORMAT) {
        throw unreadable(table);
      }
      int flags = in.get();
      List<Group> groups = new ArrayList<>(4);
      while (in.hasRemaining()) {
        groups.add(readGroup(in));
      }
      return new StoredVersions(groups, (flags & IS_WHOLE) != 0, (flags & MAY_BE_EDITED) != 0);
    } catch (BufferUnderflowException e) {
      throw unreadable(table);
    }
  }

  byte[] bytes() {
    int most = 2;
    for (Group group : groups) {
      most +=
          (group.version == null ? 0 : group.version.length)
              + 5 * (3 + group.fieldIds.size() + group.fields.size());
    }
    ByteBuffer out = ByteBuffer.allocate(most);
    out.put((byte) FORMAT)
        .put((byte) ((isWhole ? IS_WHOLE : 0) | (mayBeEdited ? MAY_BE_EDITED : 0)));
    for (Group group : groups) {
      writeVersion(group.version, out);
      writeNumber(group.fieldIds.size(), out);
      for (int id : group.fieldIds) {
        writeNumber(id, out);
      }
      writeNumber(group.fields.size(), out);
      group.fields.forEach(out::putInt);
    }
    return Arrays.copyOf(out.array(), out.position());
  }

  private static void writeVersion(byte @Nullable [] version, ByteBuffer out) {
    writeNumber(version == null ? 0 : version.length + 1, out);
    if (version != null) {
      out.put(version);
    }
  }

  private static byte @Nullable [] readVersion(ByteBuffer in) {
    int length = readCount(in);
    byte[] version = length == 0 ? null : new byte[length - 1];
    if (version != null) {
      in.get(version);
    }
    return version;
  }

  private static Group readGroup(ByteBuffer in) {
    byte[] version = readVersion(in);
    List<Integer> ids = new ArrayList<>();
    for (int left = readCount(in); left > 0; left--) {
      ids.add(readNumber(in));
    }
    List<Integer> fields = new ArrayList<>();
    for (int left = readCount(in); left > 0; left--) {
      fields.add(in.getInt());
    }
    return new Group(version, ids, fields);
  }

  private static int readCount(ByteBuffer in) {
    int count = readNumber(in);
    if (count < 0 || count > in.remaining()) {
      throw new BufferUnderflowException();
    }
    return count;
  }

  private static int readNumber(ByteBuffer in) {
    int number = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = in.get();
      number |= (next & 0x7F) << shift;
      if (next >= 0) {
        return number;
      }
    }
  }

  private static void writeNumber(int number, ByteBuffer out) {
    int rest = number;
    for (; rest >= 0x80; rest >>>= 7) {
      out.put((byte) (rest | 0x80));
    }
    out.put((byte) rest);
  }

  private static ConflictException unreadable(String table) {
    return ConflictException.of(
        "A row of table %s has a value in %s that another engine or a later release wrote. Use that release, or set the value to null: all of the row's values then count as being of its own version."
            .formatted(table, VersionsColumn.NAME));
  }
}
