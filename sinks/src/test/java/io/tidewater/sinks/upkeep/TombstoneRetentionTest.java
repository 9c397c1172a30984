package io.tidewater.sinks.upkeep;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.sinks.internal.lineage.Tombstones;
import io.tidewater.sinks.model.TombstoneTable;
import java.nio.file.Path;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TombstoneRetentionTest {
  private static final String COMPLETE_SINCE = "tidewater.tombstones-complete-since";
  private static final Duration THIRTY_DAYS = Duration.ofDays(30);

  @TempDir Path root;

  @Test
  void aYearOldTombstoneGoesOnlyUnderARetentionThatSomebodyChose() {
    try (var warehouse = new Warehouse(root, 2, PartitionSpec.unpartitioned())) {
      warehouse.commit("-1@5");
      Table tombstones = warehouse.tombstones();
      // Without its snapshot, a tombstone's age goes by its own column.
      long first = tombstones.currentSnapshot().snapshotId();
      tombstones.newAppend().commit();
      tombstones.expireSnapshots().expireSnapshotId(first).commit();
      assertThat(keepsYearOld(tombstones)).isTrue();

      String formerDefault = Long.toString(THIRTY_DAYS.toMillis());
      tombstones.updateProperties().set(TombstoneTable.RETENTION, formerDefault).commit();
      assertThat(keepsYearOld(tombstones)).isTrue();

      assertThat(TombstoneTable.retain(tombstones, THIRTY_DAYS)).isTrue();
      assertThat(TombstoneTable.retain(tombstones, THIRTY_DAYS)).isFalse();
      assertThat(keepsYearOld(tombstones)).isFalse();

      assertThat(TombstoneTable.retain(tombstones, null)).isTrue();
      assertThat(TombstoneTable.retain(tombstones, null)).isFalse();
      assertThat(keepsYearOld(tombstones)).isTrue();
    }
  }

  @Test
  void aTableThatMayHaveDroppedTombstonesRemembersSinceWhenItHasThemAll() {
    try (var warehouse = new Warehouse(root, 2, PartitionSpec.unpartitioned())) {
      warehouse.commit("-1@5");
      Table tombstones = warehouse.tombstones();
      String formerDefault = Long.toString(THIRTY_DAYS.toMillis());
      tombstones.updateProperties().set(TombstoneTable.RETENTION, formerDefault).commit();
      TombstoneTable.retain(tombstones, null);
      assertThat(tombstones.properties()).doesNotContainKey(COMPLETE_SINCE);

      long first = tombstones.currentSnapshot().snapshotId();
      tombstones.newAppend().commit();
      tombstones.expireSnapshots().expireSnapshotId(first).commit();
      tombstones.updateProperties().set(TombstoneTable.RETENTION, formerDefault).commit();
      long before = System.currentTimeMillis() - THIRTY_DAYS.toMillis();
      TombstoneTable.retain(tombstones, null);

      assertThat(Long.valueOf(tombstones.properties().get(COMPLETE_SINCE)))
          .isBetween(before, System.currentTimeMillis() - THIRTY_DAYS.toMillis());
    }
  }

  private static boolean keepsYearOld(Table tombstones) {
    GenericRecord tombstone = GenericRecord.create(tombstones.schema());
    tombstone.setField(Tombstones.DELETED_AT, OffsetDateTime.now(ZoneOffset.UTC).minusYears(1));
    var file = StoredFile.in(tombstones, Expressions.alwaysTrue()).get(0).file();
    return TombstoneRetention.plan(tombstones, UpkeepPolicy.Effort.THOROUGH)
        .sieve()
        .of(file, tombstones.schema())
        .test(tombstone);
  }
}
