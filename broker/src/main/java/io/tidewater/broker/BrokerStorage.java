package io.tidewater.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.metadata.storage.Formatter;
import org.apache.kafka.server.common.EligibleLeaderReplicasVersion;

/** Prepares the broker's data directory. */
final class BrokerStorage {
  private BrokerStorage() {}

  /** Formats under another name and then renames, so that a kill leaves all of it or nothing. */
  static void formatIfMissing(Path data) throws Exception {
    if (Files.exists(data)) {
      return;
    }
    Path draft = data.resolveSibling(data.getFileName() + ".new");
    Utils.delete(draft.toFile());
    new Formatter()
        .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
        .setNodeId(BrokerSettings.NODE_ID)
        .setClusterId(Uuid.randomUuid().toString())
        .setControllerListenerName(BrokerSettings.CONTROLLER_LISTENER)
        .setMetadataLogDirectory(draft.toString())
        .addDirectory(draft.toString())
        // The only replica must stay in sync, and so electable, after an unclean stop.
        .setFeatureLevel(EligibleLeaderReplicasVersion.FEATURE_NAME, (short) 0)
        .run();
    Files.move(draft, data, StandardCopyOption.ATOMIC_MOVE);
  }
}
