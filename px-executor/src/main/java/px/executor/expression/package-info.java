/** Compiles expressions into evaluators, conditions and projections over batches. */
@NullMarked
package px.executor.expression;

import org.jspecify.annotations.NullMarked;
