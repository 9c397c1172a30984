package io.tidewater.testing.deployment.storm;

import io.tidewater.testing.deployment.rig.HttpFront;
import io.tidewater.testing.deployment.rig.Shell;
import io.tidewater.testing.deployment.rig.Site;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A pipeline's three jobs under load, and the blows that fall on them. */
final class Storm implements AutoCloseable {
  private static final int RECORDS_A_SECOND = 300;
  private static final int MEAN_SECONDS_BETWEEN_BLOWS = 18;
  private static final int MAX_SECONDS_OF_FAULT = 25;

  /** Longer than the clients of the catalog and the store wait for an answer. */
  private static final Duration LONG_STALL = Duration.ofSeconds(70);

  private interface Action {
    void run(Random random) throws Exception;
  }

  private record Blow(String name, Action action) {}

  final Site site;
  final Faults catalog = new Faults();
  final Faults store = new Faults();
  final List<KeptJob> jobs;
  private final HttpFront catalogFront;
  private final HttpFront storeFront;
  private final long start = System.nanoTime();
  private int brokerRestarts;

  Storm(Path folder) throws Exception {
    site = Site.start(folder, Map.of("broker.session.timeout.ms", "8000"));
    // The rows move between partitions, and about a quarter are late and go through repair.
    site.editPipeline("  status: string\n", "  status: string\n  city: string\n");
    site.editPipeline("out-of-orderness: 3s", "out-of-orderness: 1s");
    site.editPipeline(
        "table:\n",
        "late: {policy: hold}\nmaintenance: {interval: 10s, keep-snapshots: 4m}\ntable:\n  format-version: 3\n  partition-by: [city]\n");
    site.editPipeline("checkpoint-interval: 2s", "checkpoint-interval: 3s");
    catalogFront = new HttpFront(URI.create(site.catalog().uri()), catalog);
    storeFront = new HttpFront(URI.create(site.store().endpoint()), store);
    // Only the jobs go through the fronts. The checks do not.
    Path exposed =
        Files.writeString(
            folder.resolve("exposed.yaml"),
            Files.readString(site.pipeline())
                .replace(site.catalog().uri(), catalogFront.endpoint())
                .replace(site.store().endpoint(), storeFront.endpoint()));

    site.orders().send(100);
    // The first run leaves its classes ready, so that the many starts do not take all of the
    // machine.
    Path classes = folder.resolve("classes.jsa");
    site.shell()
        .with("TIDEWATER_JAVA_OPTS", Shell.QUICK_START + " -XX:ArchiveClassesAtExit=" + classes)
        .check(
            "tidewater",
            "run",
            exposed,
            "--until-caught-up",
            "--no-maintain",
            "--home",
            folder.resolve("live/home"));
    Shell shell =
        site.shell()
            .with(
                "TIDEWATER_JAVA_OPTS",
                Shell.QUICK_START + " -Xmx768m -XX:SharedArchiveFile=" + classes);
    jobs =
        List.of(
            new KeptJob(
                shell,
                folder.resolve("live"),
                catalog::isStalling,
                "run",
                exposed,
                "--no-maintain"),
            new KeptJob(shell, folder.resolve("repair"), catalog::isStalling, "repair", exposed),
            new KeptJob(
                shell, folder.resolve("maintain"), catalog::isStalling, "maintain", exposed));
    site.orders().flow(RECORDS_A_SECOND);
  }

  /**
   * Deals the blows like a shuffled pack, again and again. They overlap, and the last has ended
   * when this returns.
   */
  void rage(long seed, Duration length, Runnable everySecond) throws Exception {
    Random random = new Random(seed);
    Deque<Blow> pack = new ArrayDeque<>();
    List<Future<?>> dealt = new ArrayList<>();
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      long begun = System.nanoTime();
      long next = MEAN_SECONDS_BETWEEN_BLOWS;
      for (long second = 0; second < length.toSeconds(); second++) {
        TimeUnit.NANOSECONDS.sleep(begun + TimeUnit.SECONDS.toNanos(second) - System.nanoTime());
        if (second == next) {
          next += 1 + random.nextInt(2 * MEAN_SECONDS_BETWEEN_BLOWS - 1);
          if (pack.isEmpty()) {
            pack.addAll(shuffled(random));
          }
          Blow blow = pack.pop();
          Random own = new Random(random.nextLong());
          note(blow.name);
          dealt.add(
              threads.submit(
                  () -> {
                    blow.action.run(own);
                    return null;
                  }));
        }
        jobs.forEach(KeptJob::revive);
        everySecond.run();
      }
      for (Future<?> blow : dealt) {
        blow.get();
      }
    } finally {
      threads.shutdownNow();
    }
  }

  synchronized int brokerRestarts() {
    return brokerRestarts;
  }

  void note(String what) {
    System.out.printf("%5d s %s%n", Duration.ofNanos(System.nanoTime() - start).toSeconds(), what);
  }

  @Override
  public void close() throws Exception {
    try (site;
        catalogFront;
        storeFront) {
      jobs.forEach(KeptJob::close);
    }
  }

  private List<Blow> shuffled(Random order) {
    List<Blow> blows =
        new ArrayList<>(
            List.of(
                new Blow("kill the live job", random -> jobs.get(0).kill(parallelism(random))),
                new Blow(
                    "kill the live job, and drop its state",
                    random ->
                        jobs.get(0)
                            .kill(
                                Stream.concat(
                                        parallelism(random).stream(), Stream.of("--from-table"))
                                    .toList())),
                new Blow("kill the repair job", random -> jobs.get(1).kill(parallelism(random))),
                new Blow("kill the maintenance job", random -> jobs.get(2).kill(List.of())),
                new Blow("restart the broker", this::restartBroker)));
    for (Faults.Kind kind : Faults.Kind.values()) {
      blows.add(
          new Blow(
              "catalog: " + kind, random -> catalog.cause(kind, length(kind, random), random)));
      blows.add(
          new Blow("store: " + kind, random -> store.cause(kind, length(kind, random), random)));
    }
    Collections.shuffle(blows, order);
    return blows;
  }

  private synchronized void restartBroker(Random random) throws InterruptedException {
    site.broker().cut();
    TimeUnit.SECONDS.sleep(random.nextInt(MAX_SECONDS_OF_FAULT));
    site.broker().bringBack();
    brokerRestarts++;
  }

  private static Duration length(Faults.Kind kind, Random random) {
    return kind == Faults.Kind.STALL && random.nextInt(6) == 0
        ? LONG_STALL
        : Duration.ofSeconds(5 + random.nextInt(MAX_SECONDS_OF_FAULT - 4));
  }

  private static List<String> parallelism(Random random) {
    return List.of("--parallelism", String.valueOf(1 + random.nextInt(3)));
  }
}
