package io.tidewater.sinks.view;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Path;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A view's table that another engine writes while the job runs. */
class EditedViewTest {
  @Test
  void takesNoFurtherStepUntilItIsRebuilt(@TempDir Path root) throws IOException {
    try (HandWrittenView view = new HandWrittenView(root, 3)) {
      view.rebuild(HandWrittenView.PEOPLE);
      view.step("ann@Oslo", "bo@Bergen");
      view.table(HandWrittenView.VIEW)
          .newDelete()
          .deleteFromRowFilter(Expressions.equal("city", "Oslo"))
          .commit();

      assertThatThrownBy(() -> view.step("cy@Bergen"))
          .hasMessageContaining("another engine has changed its rows");
      assertThat(view.rows()).containsExactly("bo@Bergen");

      view.rebuild(HandWrittenView.PEOPLE);
      view.step("ann@Oslo", "bo@Bergen");
      view.step("cy@Bergen");
      assertThat(view.rows()).containsExactlyInAnyOrder("ann@Oslo", "bo@Bergen", "cy@Bergen");
    }
  }
}
