package io.tidewater.jobs.pipeline.yaml;

import io.tidewater.jobs.pipeline.Pipeline;
import io.tidewater.jobs.pipeline.Pipeline.Late.Policy;
import io.tidewater.jobs.pipeline.Target;
import io.tidewater.jobs.pipeline.yaml.values.Option;
import io.tidewater.jobs.pipeline.yaml.values.Options;
import io.tidewater.jobs.pipeline.yaml.values.Value;
import java.util.List;
import java.util.Optional;

/** Reads the block {@code late}. */
record LateReader(Options options, Pipeline.Source source, String deadLetterTopic) {

  Pipeline.Late read(String pipelineName, Target target) {
    Policy policy = policy(target);
    Optional<Value> stated = options.stated(Option.LATE_TOPIC);
    String topic = topic(pipelineName);
    boolean usesTopic = policy == Policy.HOLD || stated.isPresent();
    if (usesTopic && !topic.isEmpty()) {
      Value at = stated.orElseGet(() -> options.implied(Option.LATE_TOPIC, topic));
      String lead = stated.isPresent() ? "" : "defaults to <name>.repair, which ";
      String suggestion = "give late events a topic of their own";
      if (source.topics().contains(topic)) {
        at.reject(
            lead + "is also a source topic, so late events would be read again forever",
            suggestion);
      } else if (topic.equals(deadLetterTopic)) {
        at.reject(lead + "is also the dead-letter topic", suggestion);
      }
    }
    return new Pipeline.Late(policy, topic, usesTopic);
  }

  String topic(String pipelineName) {
    return options
        .stated(Option.LATE_TOPIC)
        .map(stated -> SourceReader.topic(stated, Option.LATE_TOPIC).orElse(""))
        .orElse(pipelineName + ".repair");
  }

  private Policy policy(Target target) {
    String word = options.choice(Option.LATE_POLICY, List.of("apply", "hold")).orElse("");

    if (target.isAggregated() && word.equals("apply")) {
      options
          .stated(Option.LATE_POLICY)
          .ifPresent(
              value ->
                  value.reject(
                      "cannot be apply in a rollup, as only repair can change a closed window",
                      "remove it, or write policy: hold"));
    }
    return target.isAggregated() || word.equals("hold") ? Policy.HOLD : Policy.APPLY;
  }
}
