package io.tidewater.cli.demo;

import io.tidewater.operators.kafka.TopicReader;
import io.tidewater.operators.side.SideFormat;
import io.tidewater.sinks.progress.TableProgress;
import io.tidewater.streams.progress.Counts;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** Shows that each record was counted once, and where the bad one went. */
record CountsChapter(OrderStream stream) implements Chapter {

  @Override
  public String title() {
    return "Account for every record";
  }

  @Override
  public void tell(DemoContext stage, Narrator narrator) throws Exception {
    Map<String, Long> counts = TableProgress.of(stage.table(), TableProgress.LIVE).counts();
    long sent = stream.messages().size();
    long read = counts.getOrDefault(Counts.READ, 0L);
    long accepted = counts.getOrDefault(Counts.ACCEPTED, 0L);
    long held = counts.getOrDefault(Counts.HELD, 0L);
    long dead = counts.getOrDefault(Counts.DEAD, 0L);
    long ignored = counts.getOrDefault(Counts.IGNORED, 0L);
    narrator.say(
        "%,d sent; %,d read = %,d accepted + %,d held + %,d dead + %,d ignored.",
        sent, read, accepted, held, dead, ignored);
    narrator.check(
        read == sent && read == accepted + held + dead + ignored, "the counts to add up");

    // The topic is written at least once.
    Set<String> letters = new LinkedHashSet<>();
    TopicReader.read(
        stage.kafka(),
        stage.pipeline().deadLetterTopic(),
        record -> {
          var letter = SideFormat.read(record).record();
          letters.add(
              "partition %s, offset %s: %s"
                  .formatted(
                      letter.source().partition(), letter.source().offset(), letter.reason()));
        });
    letters.forEach(letter -> narrator.say("Dead letter from %s", letter));
    narrator.check(
        dead == OrderStream.BAD_RECORDS.size() && dead == letters.size(),
        "one dead letter for each bad record");
  }
}
