package io.tidewater.sinks.upkeep;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.tidewater.sinks.TableConflictException;
import io.tidewater.sinks.catalog.LocalFileIO;
import io.tidewater.sinks.internal.commit.CommitDraft;
import io.tidewater.sinks.internal.lineage.SinkTables;
import io.tidewater.sinks.internal.state.Batch;
import io.tidewater.sinks.progress.TableProgress;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.io.FileInfo;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.SupportsPrefixOperations;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A REST catalog takes changes and conditions, where others swap a table's whole metadata. */
@Tag("slow")
class RestCatalogTest {
  private static final String EXPIRY = "s3.session-token-expires-at-ms";

  @TempDir Path root;
  private RestServer server;
  private Warehouse warehouse;
  private Table direct;

  @BeforeEach
  void start() throws IOException {
    server = new RestServer(root);
    warehouse = new Warehouse(root, 3, PartitionSpec.unpartitioned(), server.properties());
    direct = server.catalog().loadTable(TableIdentifier.parse(Warehouse.NAME));
    direct.updateProperties().set(TableProperties.MAX_SNAPSHOT_AGE_MS, "1").commit();
  }

  @AfterEach
  void stop() {
    warehouse.close();
    server.close();
  }

  @Test
  void anExpiryThatCrossesARollbackKeepsItsTarget() {
    long target = commit("1@1");
    commit("1@2");
    server.beforeCommit.set(() -> direct.manageSnapshots().rollbackTo(target).commit());
    warehouse.tidy(Chore.EXPIRE);
    assertThat(warehouse.rows()).containsExactly("1@1");
  }

  @Test
  void anExpiryAddsNothingToTheHistory() {
    commit("1@1");
    long last = commit("1@2");
    warehouse.tidy(Chore.EXPIRE);
    assertThat(warehouse.table().snapshots()).hasSize(1);
    assertThat(warehouse.table().history()).map(entry -> entry.snapshotId()).containsExactly(last);
  }

  @Test
  void aBatchThatCrossesARollbackIsRefused() {
    long target = commit("1@1");
    commit("1@2");
    Batch batch = warehouse.cut("1@3");
    server.beforeCommit.set(() -> direct.manageSnapshots().rollbackTo(target).commit());
    assertThatThrownBy(() -> warehouse.commit(batch)).isInstanceOf(TableConflictException.class);
    assertThat(warehouse.rows()).containsExactly("1@1");
  }

  @Test
  void aKilledJobsCommitCannotLandBehindItsSuccessorsFence() {
    commit("1@1");
    CommitDraft late = new CommitDraft(warehouse.table(), SinkTables.refresh(warehouse.table()));
    late.table().newAppend().commit();

    TableProgress.fence(warehouse.table());

    assertThatThrownBy(late::publish).isInstanceOf(CommitFailedException.class);
    warehouse.restart();
    commit("1@2");
    assertThat(TableProgress.of(direct, "live").batch().number()).isEqualTo(2);
  }

  @Test
  void aBatchThatCrossesACompactionIsSettledAgain() {
    commit("1@1");
    commit("2@1");
    Upkeep upkeep = new Upkeep(server.catalog(), Warehouse.NAME, root.resolve("scratch"));
    UpkeepPolicy policy = new UpkeepPolicy(UpkeepPolicy.Effort.THOROUGH, Duration.ofDays(1));
    server.beforeCommit.set(
        () -> assertThat(upkeep.run(policy, Set.of(Chore.COMPACT))).isNotEmpty());
    commit("1@2");
    assertThat(warehouse.rows()).containsExactlyInAnyOrder("1@2", "2@1");
  }

  @Test
  void aCommitWhoseAnswerIsLostLandsOnceAndKeepsItsFiles() {
    commit("1@1", "2@1");
    Batch batch = warehouse.cut("1@2");
    server.losesAnswer.set(true);
    assertThatThrownBy(() -> warehouse.commit(batch))
        .isInstanceOf(CommitStateUnknownException.class);
    warehouse.commit(batch);
    assertThat(warehouse.table().snapshots()).hasSize(2);

    server.losesAnswer.set(true);
    assertThatThrownBy(() -> warehouse.tidy(Chore.COMPACT))
        .isInstanceOf(CommitStateUnknownException.class);
    assertThat(warehouse.files()).hasSize(1);
    assertThat(warehouse.rows()).containsExactlyInAnyOrder("1@2", "2@1");
  }

  @Test
  void aRollbackRewindsTombstonesAndAnErasureHolds() {
    long target = commit("1@1", "2@1", "-3@1");
    commit("-1@2");
    Rollback.to(warehouse.catalog, Warehouse.NAME, target);
    warehouse.restart();
    Batch pending = warehouse.cut("1@2", "2@2");
    Erasure erasure =
        new Erasure(warehouse.catalog, Warehouse.NAME, 1, List.of(2L, 3L), Warehouse.SECRET, root);
    var ban = erasure.ban();
    warehouse.commit(pending);
    erasure.remove(ban);
    assertThat(erasure.prove().traces()).isEmpty();
    assertThat(warehouse.rows()).containsExactly("1@2");
  }

  @Test
  void aJobOutlivesTheCredentialsThatCameWithItsTable() {
    long life = 3000;
    server.tableConfig =
        () ->
            Map.of(
                "io-impl",
                ExpiringFileIO.class.getName(),
                "s3.session-token",
                "token",
                EXPIRY,
                Long.toString(System.currentTimeMillis() + life));
    warehouse.restart();
    long expired = System.currentTimeMillis() + life;
    commit("1@1", "2@1");
    await().until(() -> System.currentTimeMillis() > expired);
    commit("1@2", "-2@2");
    assertThat(warehouse.rows()).containsExactly("1@2");
  }

  private long commit(String... changes) {
    warehouse.commit(changes);
    direct.refresh();
    return direct.currentSnapshot().snapshotId();
  }

  /** Local files, until the time that its properties name. */
  public static final class ExpiringFileIO implements SupportsPrefixOperations {
    private static final long serialVersionUID = 1L;

    private Map<String, String> properties = Map.of();

    @Override
    public void initialize(Map<String, String> given) {
      properties = Map.copyOf(given);
    }

    @Override
    public Map<String, String> properties() {
      return properties;
    }

    @Override
    public InputFile newInputFile(String location) {
      return files().newInputFile(location);
    }

    @Override
    public OutputFile newOutputFile(String location) {
      return files().newOutputFile(location);
    }

    @Override
    public void deleteFile(String location) {
      files().deleteFile(location);
    }

    @Override
    public Iterable<FileInfo> listPrefix(String prefix) {
      return files().listPrefix(prefix);
    }

    @Override
    public void deletePrefix(String prefix) {
      files().deletePrefix(prefix);
    }

    private LocalFileIO files() {
      assertThat(System.currentTimeMillis()).isLessThan(Long.parseLong(properties.get(EXPIRY)));
      return new LocalFileIO();
    }
  }
}
