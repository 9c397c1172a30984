package io.tidewater.sinks;

import io.tidewater.sinks.internal.settings.VersionRule;
import java.util.List;
import java.util.Optional;

/** Presents a user's {@link SourceRule} to the internal packages. */
record SourceRuleAdapter(SourceRule rule) implements VersionRule {
  @Override
  public List<String> columns() {
    return rule.columns();
  }

  @Override
  public List<String> sourceNames() {
    return rule.sourceNames();
  }

  @Override
  public Optional<String> objection(Version lower, Version higher) {
    return rule.objection(forUser(lower), forUser(higher));
  }

  private static SourceRule.Version forUser(Version version) {
    SourceRule.Effect effect =
        switch (version.effect()) {
          case ROW -> SourceRule.Effect.ROW;
          case DELETE -> SourceRule.Effect.DELETE;
          case TRUNCATE -> SourceRule.Effect.TRUNCATE;
        };
    return new SourceRule.Version(effect, version.values());
  }
}
