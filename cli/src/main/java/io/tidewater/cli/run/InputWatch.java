package io.tidewater.cli.run;

/** How an embedded job is getting on with what it reads. */
interface InputWatch {
  /** Whether it has read all that there was when it started. */
  boolean isCaughtUp();

  /** Called many times a second, until the job is told to stop. */
  void attend(boolean isRunning);
}
