package io.tidewater.cli.demo;

/** Sends the rest of the stream, and runs the job to its end. */
record ResumeChapter(OrderProducer feed) implements Chapter {
  private static final int PARALLELISM = 2;

  @Override
  public String title() {
    return "Resume it at another parallelism";
  }

  @Override
  public void tell(DemoContext stage, Narrator narrator) throws Exception {
    long before = stage.committed();
    feed.send(feed.left());
    try (ChildJob job = new ChildJob(stage, "resumed", PARALLELISM, "--until-caught-up")) {
      narrator.say("Process %d takes over at parallelism %d.", job.pid(), PARALLELISM);
      job.awaitSuccess();
    }
    narrator.say(
        "It committed %,d more records, and stopped at the end of the topic.",
        stage.committed() - before);
  }
}
