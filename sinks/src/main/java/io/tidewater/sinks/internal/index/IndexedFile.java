package io.tidewater.sinks.internal.index;

/** A file whose rows are in the index. It is pending until a snapshot shows it. */
final class IndexedFile {
  private static final long PENDING = -1;

  final int number;
  final String location;

  /** The writer's part that the file belongs to; of use only while it is pending. */
  final long part;

  private long sequence = PENDING;

  IndexedFile(int number, String location, long part) {
    this.number = number;
    this.location = location;
    this.part = part;
  }

  boolean isPending() {
    return sequence == PENDING;
  }

  void committedAt(long fileSequence) {
    sequence = fileSequence;
  }

  /**
   * Which of two rows with one key and version stays. Every writer and committer must agree on
   * this, or each could delete the row that the other keeps. The newer file wins, as its row was
   * moved or edited, and a pending row is a mere repeat of one in the table.
   */
  boolean winsTie(int position, IndexedFile other, int otherPosition) {
    if (sequence != other.sequence) {
      return sequence > other.sequence;
    }
    int order = location.compareTo(other.location);
    return order != 0 ? order > 0 : position > otherPosition;
  }
}
