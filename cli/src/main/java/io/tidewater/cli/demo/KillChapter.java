package io.tidewater.cli.demo;

/** Kills the job after a commit, while it holds records that it has not committed. */
record KillChapter(OrderProducer feed) implements Chapter {
  private static final int PARALLELISM = 1;
  private static final int RECORDS_PER_TICK = 20;

  @Override
  public String title() {
    return "Run the upsert job, and kill it half-way";
  }

  @Override
  public void tell(DemoContext stage, Narrator narrator) throws Exception {
    feed.send(feed.left() / 2);
    long read;
    try (ChildJob job = new ChildJob(stage, "killed", PARALLELISM)) {
      narrator.say(
          "Process %d runs Kafka -> Flink -> Iceberg at parallelism %d.", job.pid(), PARALLELISM);
      job.await("a commit", () -> stage.committed() >= feed.sent());
      // While records keep coming, the job is ahead of its last commit whenever it reports.
      job.await(
          "the job to read on",
          () -> {
            feed.send(RECORDS_PER_TICK);
            return job.reportedRead() > stage.committed();
          });
      read = job.reportedRead();
    }
    long committed = stage.committed();
    narrator.check(read > committed, "the kill to come before the next commit");
    narrator.say(
        "SIGKILL. It had read at least %,d records and committed %,d, so %,d were in flight.",
        read, committed, read - committed);
  }
}
