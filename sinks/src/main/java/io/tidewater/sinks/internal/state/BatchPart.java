package io.tidewater.sinks.internal.state;

import io.tidewater.sinks.internal.erasure.BannedSubjects;
import io.tidewater.sinks.internal.lineage.SnapshotMark;
import io.tidewater.sinks.progress.Advance;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * What one writer did between two checkpoint barriers.
 *
 * @param attempt the writer attempt, which its files are named after
 * @param number counts the attempt's parts from 1
 * @param bases what the writer had caught up with; null if it judged no row
 * @param dataFiles in Iceberg's JSON form, as are the tombstone files
 * @param marks the positions of replaced rows, by the location of their file
 * @param truncatedAt a {@link Truncation#version}; empty for none
 * @param erasures the generation of the {@link BannedSubjects} that the writer kept out of the
 *     files
 */
public record BatchPart(
    String attempt,
    long number,
    @Nullable Bases bases,
    List<String> dataFiles,
    List<String> tombstoneFiles,
    Map<String, RoaringBitmap> marks,
    String truncatedAt,
    long erasures,
    Advance advance) {

  /** The snapshots of the table and of its tombstone table. */
  public record Bases(SnapshotMark rows, SnapshotMark tombstones) {}

  /**
   * Offsets and counts that came to the committer past the writers. It has no files for an erasure
   * to concern.
   */
  public static BatchPart of(Advance advance) {
    return new BatchPart("", 0, null, List.of(), List.of(), Map.of(), "", Long.MAX_VALUE, advance);
  }

  public boolean isOfWriter() {
    return !attempt.isEmpty();
  }

  public boolean changesRows() {
    return !dataFiles.isEmpty()
        || !tombstoneFiles.isEmpty()
        || !marks.isEmpty()
        || !truncatedAt.isEmpty();
  }
}
