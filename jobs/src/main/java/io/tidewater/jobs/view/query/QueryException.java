package io.tidewater.jobs.view.query;

import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A view's query, key or Flink options cannot be used. The message has the cause and the remedy.
 */
public final class QueryException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** The part of the pipeline file that is at fault. */
  public enum Subject {
    QUERY,
    KEY,
    FLINK_OPTIONS
  }

  private final Subject subject;
  private final String problem;
  private final String remedy;
  private int line;
  private int column;
  private @Nullable String missingTable;

  /** Takes two sentences without their full stops. */
  QueryException(String problem, String remedy) {
    this(Subject.QUERY, problem, remedy);
  }

  QueryException(Subject subject, String problem, String remedy) {
    super(problem + ". " + remedy + ".");
    this.subject = subject;
    this.problem = problem;
    this.remedy = remedy;
  }

  public Subject subject() {
    return subject;
  }

  /** A sentence without its full stop. */
  public String problem() {
    return problem;
  }

  /** A sentence without its full stop. */
  public String remedy() {
    return remedy;
  }

  /** Within the query, from 1; or 0 if the fault has no one place. */
  public int line() {
    return line;
  }

  /** Within that line, from 1; or 0. */
  public int column() {
    return column;
  }

  /** The full name of a table that the catalog lacks, if that is the fault. It may yet appear. */
  public Optional<String> missingTable() {
    return Optional.ofNullable(missingTable);
  }

  QueryException at(int line, int column) {
    this.line = line;
    this.column = column;
    return this;
  }

  QueryException at(QueryToken token) {
    return at(token.line(), token.column());
  }

  QueryException forLackOf(String table) {
    this.missingTable = table;
    return this;
  }
}
