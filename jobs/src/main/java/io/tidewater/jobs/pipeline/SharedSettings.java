package io.tidewater.jobs.pipeline;

import io.tidewater.operators.avro.RegistryAccess;
import io.tidewater.operators.protobuf.ProtoFile;
import java.io.Serializable;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What all tables of a pipeline with many have in common.
 *
 * @param registry null if no table needs one. For a cluster it has only the address, and the {@link
 *     #connections} give the rest
 * @param protoFiles by the names that the file has for them, so that no other process needs them
 */
public record SharedSettings(
    String name,
    String brokers,
    Connections connections,
    @Nullable RegistryAccess registry,
    Map<String, ProtoFile> protoFiles,
    Map<String, String> flink,
    Duration checkpointInterval,
    Pipeline.Maintenance maintenance,
    String deadLetterTopic,
    String repairTopic,
    boolean hasDerivedTable)
    implements PipelineSettings, Serializable {

  /** The same, reading from these brokers. */
  public SharedSettings withBrokers(String newBrokers) {
    return with(newBrokers, connections, hasDerivedTable);
  }

  /** The same, with these connections. */
  public SharedSettings withConnections(Connections newConnections) {
    return with(brokers, newConnections, hasDerivedTable);
  }

  /** The same, for a pipeline that has turned out to have a derived table. */
  public SharedSettings withDerivedTable() {
    return with(brokers, connections, true);
  }

  private SharedSettings with(String newBrokers, Connections newConnections, boolean isDerived) {
    return new SharedSettings(
        name,
        newBrokers,
        newConnections,
        registry,
        protoFiles,
        flink,
        checkpointInterval,
        maintenance,
        deadLetterTopic,
        repairTopic,
        isDerived);
  }

  // The Flink options may hold secrets.
  @Override
  public String toString() {
    return "SharedSettings[" + name + "]";
  }
}
