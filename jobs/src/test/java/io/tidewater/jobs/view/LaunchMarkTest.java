package io.tidewater.jobs.view;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidewater.jobs.pipeline.many.PipelineDefinition;
import io.tidewater.jobs.table.ViewTableSetup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LaunchMarkTest {
  private static final Schema COLUMNS =
      new Schema(Types.NestedField.optional(1, "id", Types.LongType.get()));

  @TempDir Path directory;
  @AutoClose ViewRig rig;

  @BeforeEach
  void markTheFirstLaunch() throws IOException {
    rig = new ViewRig(directory);
    LaunchMark.of(Optional.of("job-1"), null).putOn(setup("SELECT id FROM orders").apply());
  }

  @Test
  void aFailoverRebuildsNothing() throws IOException {
    assertThat(rebuildOf("SELECT id FROM orders", Optional.of("job-1"))).isNull();
  }

  @Test
  void anotherJobOrQueryIsNoFailover() throws IOException {
    assertThat(rebuildOf("SELECT id FROM orders", Optional.of("job-2"))).contains("no Flink state");
    assertThat(rebuildOf("SELECT id FROM orders", Optional.empty())).contains("no Flink state");
    assertThat(rebuildOf("SELECT id FROM others", Optional.of("job-1"))).contains("have changed");
  }

  @Test
  void norIsTheSameJobFromAnotherSavepointOrAfterAnotherLaunch() {
    assertThat(LaunchMark.of(Optional.of("job-1"), "s3://old").isOn(rig.table("shop.ids")))
        .isFalse();

    LaunchMark.of(Optional.empty(), null).putOn(rig.table("shop.ids"));
    assertThat(LaunchMark.of(Optional.of("job-1"), null).isOn(rig.table("shop.ids"))).isFalse();
  }

  private String rebuildOf(String query, Optional<String> job) throws IOException {
    return ViewStart.of(setup(query), null, LaunchMark.of(job, null)).rebuild();
  }

  private ViewTableSetup setup(String query) throws IOException {
    Path file =
        Files.writeString(
            directory.resolve("ids.yaml"),
            "{name: ids, job: view, view: {query: %s}, table: {name: shop.ids}}".formatted(query));
    var view = (PipelineDefinition.View) PipelineDefinition.read(file, Map.of());
    return new ViewTableSetup(view.file().pipeline(), COLUMNS, List.of(), rig.catalog());
  }
}
