package io.tidewater.sinks.internal.settings;

import java.io.Serializable;
import java.util.List;

/** A user's {@code History}, for the internal packages. That record documents each name here. */
public record HistorySettings(
    String table,
    List<String> track,
    List<String> untracked,
    boolean deletesYield,
    boolean tracksExtra)
    implements Serializable {

  public static final String CHANGE = "_change";
  public static final String CHANGED_AT = "_changed_at";
  public static final String DELETE = "delete";
  public static final String TOMBSTONE = "tombstone";
  public static final String SNAPSHOT = "snapshot";
  public static final String VALID_FROM = "valid_from";
  public static final String VALID_TO = "valid_to";
  public static final String IS_CURRENT = "is_current";
}
