package px.parser.tree;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An item of ORDER BY.
 *
 * @param using the operator after USING, or empty
 * @param nullsFirst null when the item does not say
 */
public record SortItem(
    Expression expression, boolean descending, List<String> using, @Nullable Boolean nullsFirst) {}
