/** The TPC-H data and queries, from Trino's generator. */
@NullMarked
package px.bench.tpch;

import org.jspecify.annotations.NullMarked;
