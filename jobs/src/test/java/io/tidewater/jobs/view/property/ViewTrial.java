package io.tidewater.jobs.view.property;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.jobs.view.ViewRig;
import io.tidewater.sinks.upkeep.Chore;
import io.tidewater.sinks.upkeep.Upkeep;
import io.tidewater.sinks.upkeep.UpkeepPolicy;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.awaitility.Awaitility;

/** Views side by side, whose inputs change while each mishap happens once, in a random order. */
final class ViewTrial implements AutoCloseable {
  private interface Mishap {
    void happen() throws Exception;
  }

  private final long seed;
  private final Random random;
  private final Path directory;
  private final ViewRig rig;
  private final RandomInputs inputs;
  private final SnapshotLedger ledger;
  private final List<RunningView> views;

  /** A view must come after the views that it reads. */
  ViewTrial(long seed, List<QueryCase> queries, MiniCluster flink, Path directory, String backend) {
    System.out.println("Views with -Dseed=" + seed);
    this.seed = seed;
    this.random = new Random(seed);
    this.directory = directory;
    this.rig = new ViewRig(directory);
    rig.useInJobs(KillingFileIO.class);
    this.inputs = new RandomInputs(rig, random);
    this.ledger = new SnapshotLedger(rig);
    this.views =
        queries.stream()
            .map(query -> new RunningView(query, rig, flink, directory.resolve("state"), backend))
            .toList();
  }

  /** Restarts, which cost most, are for one in so many views at a time. */
  void run(int oneIn) throws Exception {
    inputs.change();
    for (RunningView view : views) {
      view.startWithoutState(2);
    }
    settle();
    List<RunningView> shuffled = new ArrayList<>(views);
    Collections.shuffle(shuffled, random);
    int share = (views.size() + oneIn - 1) / oneIn;
    List<Mishap> mishaps =
        Arrays.asList(
            this::kill,
            this::compact,
            this::rollBack,
            () -> rescaleAfterExpiry(shuffled.subList(0, share)),
            () -> loseState(shuffled.subList(views.size() - share, views.size())));
    Collections.shuffle(mishaps, random);
    for (Mishap mishap : mishaps) {
      mishap.happen();
      settle();
    }
    System.out.println("Compared " + ledger.snapshotsJudged() + " snapshots");
    assertThat(ledger.withRows()).as("views that had rows").hasSameSizeAs(views);
  }

  @Override
  public void close() throws Exception {
    inputs.close();
    rig.close();
  }

  /** The jobs look at the tables meanwhile, so a step may have any part of the change. */
  private void change() throws IOException {
    inputs.change();
    views.forEach(RunningView::checkpoint);
  }

  private void settle() throws Exception {
    List<RunningView> behind = new ArrayList<>(views);
    Awaitility.await()
        .atMost(Duration.ofMinutes(2))
        .pollInterval(Duration.ofMillis(150))
        .until(
            () -> {
              // A view that is current may fall behind again while one that it reads is not.
              while (!behind.isEmpty() && behind.get(0).isCurrent()) {
                behind.remove(0);
              }
              behind.forEach(RunningView::checkpoint);
              return behind;
            },
            List::isEmpty);
    for (RunningView view : views) {
      view.assertUndisturbed();
    }
    views.forEach(view -> ledger.judge(view.query));
    assertThat(ledger.faults()).as("wrong views with -Dseed=%d", seed).isEmpty();
  }

  private void kill() throws Exception {
    KillingFileIO.Point[] points = KillingFileIO.Point.values();
    int first = random.nextInt(points.length);
    for (int i = 0; i < views.size(); i++) {
      KillingFileIO.arm(views.get(i).location(), points[(first + i) % points.length]);
    }
    change();
    change();
    settle();
    // A view whose rows did not change has written no data file.
    long survivors = views.stream().filter(view -> KillingFileIO.disarm(view.location())).count();
    assertThat(survivors).as("jobs that were not killed").isLessThan((views.size() + 1) / 2);
  }

  private void compact() throws IOException {
    change();
    RandomInputs.all().forEach(this::compact);
    views.forEach(view -> compact(view.query.table()));
    for (String table : RandomInputs.APPENDED) {
      if (random.nextBoolean()) {
        change();
        inputs.deleteAFile(table);
      }
    }
    change();
  }

  private void compact(String table) {
    new Upkeep(rig.catalog(), table, directory)
        .run(
            new UpkeepPolicy(UpkeepPolicy.Effort.THOROUGH, Duration.ofDays(1)),
            EnumSet.of(Chore.COMPACT));
  }

  /** The views have taken in the deletes that are then undone. */
  private void rollBack() throws Exception {
    Map<String, Long> before = new TreeMap<>();
    Stream.concat(RandomInputs.KEYED.stream(), RandomInputs.APPENDED.stream())
        .filter(table -> table.equals("shop.orders") || random.nextBoolean())
        .forEach(table -> before.put(table, rig.table(table).currentSnapshot().snapshotId()));
    change();
    settle();
    before.forEach(inputs::rollBack);
    if (random.nextBoolean()) {
      settle();
    }
    change();
  }

  private void rescaleAfterExpiry(List<RunningView> chosen) throws Exception {
    change();
    for (RunningView view : chosen) {
      view.cancel();
    }
    RandomInputs.all().forEach(this::compact);
    change();
    for (String table : RandomInputs.all()) {
      ledger.record(table);
      rig.table(table).expireSnapshots().expireOlderThan(Long.MAX_VALUE).retainLast(1).commit();
    }
    for (RunningView view : chosen) {
      view.startRescaled();
    }
  }

  private void loseState(List<RunningView> chosen) throws Exception {
    for (RunningView view : chosen) {
      view.cancel();
    }
    change();
    for (RunningView view : chosen) {
      view.startWithoutState(1 + random.nextInt(3));
    }
  }
}
