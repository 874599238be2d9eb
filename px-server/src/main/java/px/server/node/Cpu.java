package px.server.node;

/**
 * The recent use of the cores that a process may run on.
 *
 * @param coreSet equal for processes that share the very same cores
 * @param shared how many those are
 * @param cores how many of them this process may keep busy
 * @param busy from 0 to 1: all work on those cores
 * @param own from 0 to 1: this process's part of it, with that of the backends that it uses
 */
public record Cpu(String coreSet, int shared, int cores, double busy, double own) {
  /** This process's cores while so many with the same set have work, itself included. */
  public int coresAmong(int processes) {
    return Math.min(cores, Math.ceilDiv(shared, processes));
  }
}
