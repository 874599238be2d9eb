package px.executor.output;

import java.util.List;
import java.util.Set;

/** How a client wants its rows. The client's encoding is UTF-8. */
public sealed interface RowFormat {
  /** Whether the column goes in binary. */
  boolean isBinary(int column);

  /**
   * DataRow messages.
   *
   * @param binary as in a Bind message: empty for text, one for all columns, or one for each
   */
  record DataRows(List<Boolean> binary) implements RowFormat {
    public static final DataRows TEXT = new DataRows(List.of());

    @Override
    public boolean isBinary(int column) {
      return !binary.isEmpty() && binary.get(binary.size() == 1 ? 0 : column);
    }
  }

  /**
   * CopyData messages in COPY's text format.
   *
   * @param header the names for a first line; empty for none
   */
  record CopyText(char delimiter, String nullText, List<String> header) implements RowFormat {
    @Override
    public boolean isBinary(int column) {
      return false;
    }
  }

  /**
   * CopyData messages in CSV.
   *
   * @param forceQuote positions of columns, from 0
   */
  record CopyCsv(
      char delimiter,
      String nullText,
      List<String> header,
      char quote,
      char escape,
      Set<Integer> forceQuote)
      implements RowFormat {
    @Override
    public boolean isBinary(int column) {
      return false;
    }
  }

  /** CopyData messages in COPY's binary format. */
  record CopyBinary() implements RowFormat {
    @Override
    public boolean isBinary(int column) {
      return true;
    }
  }
}
