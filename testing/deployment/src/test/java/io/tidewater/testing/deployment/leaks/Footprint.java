package io.tidewater.testing.deployment.leaks;

import io.tidewater.testing.deployment.rig.Child;
import io.tidewater.testing.deployment.rig.Shell;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/**
 * What a Flink process holds after a full collection.
 *
 * @param loaders the class loaders of jobs
 * @param threads all threads' names
 * @param indexFiles the open files of key indexes, which have no name on disk
 */
record Footprint(int loaders, long metaspaceKilobytes, List<String> threads, long indexFiles) {
  private static final Pattern LOADER = Pattern.compile("(?m)ChildFirstClassLoader$");
  private static final Pattern METASPACE = Pattern.compile("Metaspace +used (\\d+)K");
  private static final Pattern THREAD = Pattern.compile("(?m)^\"(.*)\" #\\d");

  // The JVM's threads, and Flink's pools, which grow to their limits with use. A Cleaner's thread
  // ends with the class loader that made it.
  private static final Pattern NOT_A_JOBS =
      Pattern.compile(
          String.join(
              "|",
              "main|Reference Handler|Finalizer|Signal Dispatcher|Service Thread|Common-Cleaner",
              "Monitor Deflation.*|C1 Compiler.*|Sweeper thread|Notification Thread",
              "Cleaner-\\d+|Attach Listener|process reaper|ForkJoinPool.commonPool.*|Log4j2-.*",
              "(?i:flink).*|cluster-io-.*|jobmanager-(io|future)-.*|RpcService-.*",
              "(resource|task)manager_.*|BLOB .*|IOManager .*",
              "Timer-\\d+|Hashed wheel timer.*|pool-\\d+-thread-\\d+"));

  static Footprint of(Child process, Path scratch) throws IOException {
    Path commands =
        Files.writeString(
            scratch.resolve("jcmd"),
            "GC.run\nGC.run_finalization\nGC.run\nVM.classloader_stats\nGC.heap_info\nThread.print\n");
    Path jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd");
    String text =
        new Shell(scratch).check(jcmd, "-J-XX:TieredStopAtLevel=1", process.pid(), "-f", commands);
    Files.writeString(scratch.resolve("jcmd-" + process.pid() + ".out"), text);
    return new Footprint(
        (int) LOADER.matcher(text).results().count(),
        Long.parseLong(METASPACE.matcher(text).results().findFirst().orElseThrow().group(1)),
        THREAD.matcher(text).results().map(name -> name.group(1)).sorted().toList(),
        openFiles(process).stream().filter(file -> file.endsWith(".index (deleted)")).count());
  }

  List<String> jobThreads() {
    return threads.stream().filter(NOT_A_JOBS.asMatchPredicate().negate()).toList();
  }

  /** Leaves out Iceberg's shared pools, which have a fixed size and fill up with use. */
  List<String> jobThreadsOutsidePools() {
    return jobThreads().stream()
        .filter(name -> !name.matches("iceberg-((delete-)?worker-pool|s3fileio-\\w+)-\\d+"))
        .toList();
  }

  @Override
  public String toString() {
    return "%d class loaders, %d MB of metaspace, %d threads (%d of jobs), %d index files"
        .formatted(
            loaders, metaspaceKilobytes >> 10, threads.size(), jobThreads().size(), indexFiles);
  }

  private static List<String> openFiles(Child process) throws IOException {
    List<String> files = new ArrayList<>();
    try (var links = Files.newDirectoryStream(Path.of("/proc/" + process.pid() + "/fd"))) {
      for (Path link : links) {
        try {
          files.add(Files.readSymbolicLink(link).toString());
        } catch (NoSuchFileException closedMeanwhile) {
          // It is open no longer.
        }
      }
    }
    return files;
  }
}
