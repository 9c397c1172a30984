package io.tidewater.cli.demo;

import io.tidewater.cli.terminal.Terminal;
import java.util.List;

/** The story that {@code tidewater demo} tells. */
public final class Demo {
  private Demo() {}

  /**
   * Tells each chapter in turn.
   *
   * @throws CommandException if a check fails, or on Ctrl-C
   */
  public static void tell(DemoContext stage, Terminal terminal) throws Exception {
    OrderStream stream = OrderStream.generate();
    Narrator narrator = new Narrator(terminal);
    try (OrderProducer feed = new OrderProducer(stage, stream.messages())) {
      List<Chapter> chapters =
          List.of(
              new StreamChapter(stream),
              new KillChapter(feed),
              new ResumeChapter(feed),
              new RowsChapter(stream),
              new CountsChapter(stream),
              new DeletesChapter(),
              new LateChapter(),
              new ViewChapter(stream),
              new LookAroundChapter());
      for (Chapter chapter : chapters) {
        stage.failIfStopped();
        narrator.begin(chapter.title());
        chapter.tell(stage, narrator);
      }
    }
  }
}
