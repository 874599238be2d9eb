package px.server.node;

/**
 * The recent use of the cores that a process may run on.
 *
 * @param coreSet equal for processes that share the very same cores
 * @param busy from 0 to 1: all work on those cores
 * @param own from 0 to 1: this process's part of it, with that of the backends that it uses
 */
public record Cpu(String coreSet, int cores, double busy, double own) {}
