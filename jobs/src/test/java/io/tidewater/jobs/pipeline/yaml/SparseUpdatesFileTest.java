package io.tidewater.jobs.pipeline.yaml;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidewater.jobs.pipeline.yaml.values.InvalidPipelineException;
import io.tidewater.operators.decode.RowShape;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SparseUpdatesFileTest {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"upsert", "history"})
  void goldenGatesUpdatesMayNotReplaceExtra(String job) {
    assertThatThrownBy(() -> read(job, job + ": {key: [id]}"))
        .isInstanceOf(InvalidPipelineException.class)
        .hasMessageContaining("would take the fields that it lacks out of _extra");
  }

  @Test
  void aJobThatLosesNoFieldMayKeepThem() throws IOException {
    assertThat(List.of(read("upsert", "upsert: {key: [id], partial: true}"), read("ingest", "")))
        .allMatch(rows -> rows.unknownFields() == RowShape.UnknownFields.KEEP);
  }

  private RowShape read(String job, String block) throws IOException {
    String text =
        """
        name: p
        job: %s
        source: {topics: [items], format: ogg-json}
        columns: {id: long}
        unknown-fields: keep
        table: {name: shop.items}
        %s
        """
            .formatted(job, block);
    return PipelineFile.read(Files.writeString(folder.resolve("p.yaml"), text), Map.of())
        .pipeline()
        .target()
        .rows();
  }
}
