package px.plan;

/** Which rows a join outputs. */
public enum JoinKind {
  INNER,
  LEFT,
  RIGHT,
  FULL,
  /** The left rows that have a match. */
  SEMI,
  ANTI,
  /** The right rows that have a match. */
  RIGHT_SEMI,
  RIGHT_ANTI,
  /** Every left row, marked with whether it has a match. */
  MARK,
  /** Every right row, marked with whether it has a match. */
  RIGHT_MARK,
  /**
   * Every left row, marked with {@code key IN (right)}, which can be NULL. One key, no condition.
   */
  NULL_AWARE_MARK;

  public boolean outputsLeft() {
    return this != RIGHT_SEMI && this != RIGHT_ANTI && this != RIGHT_MARK;
  }

  public boolean outputsRight() {
    return this != SEMI && this != ANTI && this != MARK && this != NULL_AWARE_MARK;
  }

  /** Whether a left row without a match shows in the result. */
  public boolean keepsUnmatchedLeft() {
    return this == LEFT || this == FULL || this == ANTI || this == MARK || this == NULL_AWARE_MARK;
  }

  /** Whether a right row without a match shows in the result. */
  public boolean keepsUnmatchedRight() {
    return this == RIGHT || this == FULL || this == RIGHT_ANTI || this == RIGHT_MARK;
  }
}
