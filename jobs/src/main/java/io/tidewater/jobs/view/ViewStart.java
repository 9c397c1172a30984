package io.tidewater.jobs.view;

import io.tidewater.jobs.savepoint.SavedState;
import io.tidewater.jobs.table.ViewTableSetup;
import io.tidewater.sinks.Staging;
import io.tidewater.sinks.view.SavedStep;
import io.tidewater.sinks.view.ViewLineage;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Whether a view's job goes on from saved state. Where another job would refuse the state, a view
 * is computed afresh, since its inputs have all that it needs.
 *
 * @param rebuild why it is computed afresh, as the end of a sentence; null if it is not known to be
 * @param savedUids those of the operators in the state that it goes on from, if they can be read
 */
public record ViewStart(@Nullable String rebuild, Set<String> savedUids) {
  /** Changes nothing. The state is the location of a checkpoint or savepoint, or null for none. */
  static ViewStart of(ViewTableSetup setup, @Nullable String state, LaunchMark launch) {
    Table table = setup.table().orElse(null);
    if (table == null) {
      return afresh("the table is new");
    }
    if (setup.startsRebuild()) {
      return afresh("its query, columns or key have changed");
    }
    if (launch.isOn(table) && !ViewLineage.isEdited(Staging.view(table))) {
      return new ViewStart(null, Set.of());
    }
    if (state == null) {
      return afresh("there is no Flink state to go on from");
    }
    if (ViewLineage.isEdited(Staging.view(table))) {
      return afresh("another engine has changed its rows");
    }
    Collection<OperatorState> operators = SavedState.operatorsAt(state);
    if (operators.isEmpty()) {
      return new ViewStart(null, Set.of());
    }
    List<OperatorState> own =
        operators.stream()
            .filter(
                operator ->
                    operator
                        .getOperatorUid()
                        .filter(uid -> uid.startsWith(PlanUids.PREFIX))
                        .isPresent())
            .toList();
    if (own.isEmpty()) {
      return afresh("the saved state is not a view's");
    }
    try {
      if (SavedStep.among(own).filter(step -> step.continues(table)).isEmpty()) {
        return afresh("the saved state is not that of the table's current snapshot");
      }
    } catch (IOException e) {
      LoggerFactory.getLogger(ViewStart.class).warn("Could not read the state at {}", state, e);
      return afresh("the saved state cannot be read");
    }
    return new ViewStart(
        null,
        own.stream()
            .flatMap(operator -> operator.getOperatorUid().stream())
            .collect(Collectors.toSet()));
  }

  /** For a caller that launches no job. */
  public static ViewStart of(ViewTableSetup setup, @Nullable String state) {
    return of(setup, state, new LaunchMark(null));
  }

  private static ViewStart afresh(String why) {
    return new ViewStart(why, Set.of());
  }
}
