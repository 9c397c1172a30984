package io.tidewater.benchmarks.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A process of the benchmarks, with what Linux says that it has used. */
public final class Child implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(30);
  private static final long BETWEEN_LOOKS_MILLIS = 100;

  /**
   * The most that was seen. Resident memory includes the pages of the index, which the system may
   * take back.
   */
  public record Usage(double cpuSeconds, long residentBytes, long anonymousBytes) {}

  public final long startedAt = System.currentTimeMillis();
  private final Process process;
  private final Path log;
  private final Thread reaper;
  private Usage usage = new Usage(0, 0, 0);

  public Child(List<String> command, Map<String, String> environment, Path folder, String name)
      throws IOException {
    log = folder.resolve(name + ".log");
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    builder.environment().putAll(environment);
    process = builder.start();
    reaper = new Thread(process::destroyForcibly);
    Runtime.getRuntime().addShutdownHook(reaper);
  }

  /** Waits for the process to print a match, and returns that. */
  public String awaitOutput(String regex) throws IOException, InterruptedException {
    Pattern pattern = Pattern.compile(regex);
    while (true) {
      boolean hasEnded = pause();
      Matcher found = pattern.matcher(new String(Files.readAllBytes(log), UTF_8));
      if (found.find()) {
        return found.group();
      }
      if (hasEnded) {
        throw failure("ended");
      }
    }
  }

  public void awaitSuccess() throws InterruptedException {
    while (!pause()) {
      // Each pause takes a sample.
    }
    if (process.exitValue() != 0) {
      throw failure("failed");
    }
  }

  /** Waits a moment, in which the process must not end. */
  public void pauseWhileRunning() throws InterruptedException {
    if (pause()) {
      throw failure("ended");
    }
  }

  /** Waits a moment, and says whether the process has ended. */
  public boolean pause() throws InterruptedException {
    if (System.currentTimeMillis() - startedAt > PATIENCE.toMillis()) {
      throw failure("took more than " + PATIENCE);
    }
    sample();
    return process.waitFor(BETWEEN_LOOKS_MILLIS, TimeUnit.MILLISECONDS);
  }

  public Usage usage() {
    return usage;
  }

  public IllegalStateException failure(String what) {
    return new IllegalStateException("A process " + what + ". See " + log);
  }

  /** Ends it at once. */
  public void kill() {
    process.destroyForcibly();
  }

  /** Ends it as Ctrl-C does, which lets a profiler write its file. */
  @Override
  public void close() {
    process.destroy();
    process
        .onExit()
        .completeOnTimeout(process, 1, TimeUnit.MINUTES)
        .join()
        .destroyForcibly()
        .onExit()
        .join();
    Runtime.getRuntime().removeShutdownHook(reaper);
  }

  private void sample() {
    Path proc = Path.of("/proc", Long.toString(process.pid()));
    try {
      List<String> status = Files.readAllLines(proc.resolve("status"));
      usage =
          new Usage(
              process
                  .info()
                  .totalCpuDuration()
                  .map(cpu -> cpu.toMillis() / 1e3)
                  .orElse(usage.cpuSeconds),
              Math.max(usage.residentBytes, bytes("VmHWM:", status)),
              Math.max(usage.anonymousBytes, bytes("RssAnon:", status)));
    } catch (IOException ended) {
      // The last sample stands.
    }
  }

  private static long bytes(String name, List<String> status) {
    return status.stream()
        .filter(line -> line.startsWith(name))
        .mapToLong(line -> 1024 * Long.parseLong(line.replaceAll("\\D", "")))
        .sum();
  }

  /** The heap that a full collection leaves. */
  public long liveHeapBytes() throws IOException {
    String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
    Process histogram =
        new ProcessBuilder(jcmd, Long.toString(process.pid()), "GC.class_histogram").start();
    Matcher total =
        Pattern.compile("(?m)^Total +\\d+ +(\\d+)$")
            .matcher(new String(histogram.getInputStream().readAllBytes(), UTF_8));
    if (!total.find()) {
      throw failure("did not answer jcmd");
    }
    return Long.parseLong(total.group(1));
  }

  /** The size of the key index now. Its files have no names, but are open. */
  public long indexBytes() throws IOException {
    long bytes = 0;
    try (Stream<Path> open = Files.list(Path.of("/proc", Long.toString(process.pid()), "fd"))) {
      for (Path file : open.toList()) {
        try {
          bytes +=
              Files.readSymbolicLink(file).toString().endsWith(".index (deleted)")
                  ? Files.size(file)
                  : 0;
        } catch (NoSuchFileException closed) {
          // It is no longer part of anything.
        }
      }
    }
    return bytes;
  }
}
