package io.tidewater.cli.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.tidewater.cli.testing.Outcome;
import io.tidewater.cli.testing.TestBroker;
import io.tidewater.cli.testing.TestPipeline;
import io.tidewater.operators.kafka.Topics;
import io.tidewater.testing.support.kafka.FussyRelay;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.server.policy.CreateTopicPolicy;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Side topics on a broker with a policy and ACLs, which refuses compression and idempotence. */
@Tag("slow")
class StrictBrokerTest {
  private static final Duration LONGEST_RETENTION = Duration.ofDays(45);

  @AutoClose static final FussyRelay RELAY = new FussyRelay();

  @RegisterExtension
  static final TestBroker BROKER =
      new TestBroker(
          Map.of(
              "advertised.listeners",
              RELAY.listener(),
              "create.topic.policy.class.name",
              Policy.class.getName(),
              "authorizer.class.name",
              "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
              "allow.everyone.if.no.acl.found",
              "true"));

  @TempDir Path directory;
  @AutoClose TestPipeline pipeline;

  public static final class Policy implements CreateTopicPolicy {
    @Override
    public void validate(RequestMetadata request) {
      long millis = Long.parseLong(request.configs().getOrDefault("retention.ms", "1"));
      if (millis < 0
          || millis > LONGEST_RETENTION.toMillis()
          || request.configs().containsKey("retention.bytes")) {
        throw new PolicyViolationException("Storage is not free");
      }
    }

    @Override
    public void configure(Map<String, ?> settings) {}

    @Override
    public void close() {}
  }

  @BeforeEach
  void createPipeline() {
    RELAY.relayTo(BROKER.address());
    pipeline = new TestPipeline(BROKER, directory, 1);
  }

  @Test
  void deadLettersAreKeptForAsLongAsIsAllowedAndTheRunSaysSo() throws Exception {
    Path input = Files.write(directory.resolve("input.jsonl"), List.of("not json"));
    pipeline
        .withSource("properties", "{enable.idempotence: false}")
        .command("produce", input)
        .exits(0);

    Outcome outcome = pipeline.withSource("properties", "{client.id: strict}").catchUp();

    assertThat(outcome.err())
        .containsSubsequence("retention.ms=" + Duration.ofDays(30).toMillis(), "Running");
    assertThat(outcome.err()).doesNotContain("max.message.bytes", "Restarting");
    assertThat(pipeline.deadLetters())
        .singleElement()
        .returns("not json", letter -> letter.get("value").asText());
  }

  @Test
  void aTopicThatMayNotBeWrittenStopsTheRunAtItsStart() throws Exception {
    String topic = BROKER.newTopic(1, Map.of());
    try (Admin admin = BROKER.kafka().admin();
        var topics = new Topics(BROKER.kafka())) {
      var readOnly =
          new AclBinding(
              new ResourcePattern(ResourceType.TOPIC, topic, PatternType.LITERAL),
              new AccessControlEntry(
                  "User:ANONYMOUS", "*", AclOperation.READ, AclPermissionType.ALLOW));
      admin.createAcls(List.of(readOnly)).all().get();
      await().atMost(Duration.ofMinutes(1)).until(() -> topics.deniesWriting(topic));
    }

    assertRefusedAtTheStart(topic, "Grant Write");
  }

  @Test
  void soDoesOneThatIsCompacted() {
    assertRefusedAtTheStart(
        BROKER.newTopic(1, Map.of("cleanup.policy", "compact")), "Set cleanup.policy=delete");
  }

  private void assertRefusedAtTheStart(String topic, String remedy) {
    pipeline.with("dead-letters", "{topic: %s}".formatted(topic));
    assertThat(pipeline.tryToCatchUp().exits(1).err())
        .contains(topic, remedy)
        .doesNotContain("Running");
  }
}
