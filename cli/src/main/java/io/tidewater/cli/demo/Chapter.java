package io.tidewater.cli.demo;

/** One numbered step of the demo. It says only what it has measured. */
interface Chapter {
  String title();

  /** Does the step, and throws a {@code CommandException} if the outcome is wrong. */
  void tell(DemoContext stage, Narrator narrator) throws Exception;
}
