package px.executor.cache;

/** How much of a column is cached, and the memory that it takes. */
record Usage(long blocks, long bytes) {
  Usage plus(Usage other) {
    return new Usage(blocks + other.blocks, bytes + other.bytes);
  }
}
