/** A directed graph that stays free of cycles. An edge leads from a node to one that it waits for. */
export class Graph<Node, Reason> {
  private readonly forward = new Map<Node, Map<Node, Reason>>();
  private readonly backward = new Map<Node, Set<Node>>();

  constructor(readonly nodes: readonly Node[]) {
    for (const node of nodes) {
      this.forward.set(node, new Map());
      this.backward.set(node, new Set());
    }
  }

  /** What the node waits for directly, and why. */
  needs(node: Node): ReadonlyMap<Node, Reason> {
    return this.forward.get(node) ?? new Map();
  }

  /** All that the node waits for, through other nodes too. */
  upstream(node: Node): Reach<Node> {
    return new Reach(node, (next) => this.needs(next).keys());
  }

  private downstream(node: Node): Reach<Node> {
    return new Reach(node, (next) => this.backward.get(next) ?? []);
  }

  /** Adds the edge unless it would close a cycle; then it gives that cycle, from `node` back to `node`. */
  link(node: Node, needed: Node, reason: Reason): Node[] | undefined {
    if (node === needed) return [node, node];
    if (this.needs(needed).size > 0 && this.downstream(node).has(needed)) return [node, ...this.path(needed, node)];
    this.add(node, needed, reason);
    return undefined;
  }

  /** Makes the node wait for each candidate that does not wait for it. Gives those that it then waits for. */
  linkWherePossible(node: Node, candidates: Node[], reason: Reason): Set<Node> {
    const [upstream, downstream] = [this.upstream(node), this.downstream(node)];
    const awaited = new Set<Node>();
    for (const candidate of candidates) {
      if (!upstream.has(candidate)) {
        if (candidate === node || downstream.has(candidate)) continue;
        this.add(node, candidate, reason);
        upstream.add(candidate);
      }
      awaited.add(candidate);
    }
    return awaited;
  }

  private add(node: Node, needed: Node, reason: Reason): void {
    if (!this.needs(node).has(needed)) this.forward.get(node)?.set(needed, reason);
    this.backward.get(needed)?.add(node);
  }

  private path(from: Node, to: Node): Node[] {
    const leadsThere = this.downstream(to);
    const path = [from];
    for (let node = from; node !== to; path.push(node)) {
      node = [...this.needs(node).keys()].find((next) => next === to || leadsThere.has(next)) as Node;
    }
    return path;
  }
}

/** The nodes that edges lead to from a start. They are found only as far as a question needs. */
class Reach<Node> {
  private readonly found = new Set<Node>();
  private readonly pending: Node[];
  private done = 0;

  constructor(
    start: Node,
    private readonly neighbours: (node: Node) => Iterable<Node>,
  ) {
    this.pending = [start];
  }

  add(node: Node): void {
    if (this.found.size < this.found.add(node).size) this.pending.push(node);
  }

  has(node: Node): boolean {
    while (!this.found.has(node) && this.widen());
    return this.found.has(node);
  }

  all(): Node[] {
    while (this.widen());
    return [...this.found];
  }

  private widen(): boolean {
    if (this.done === this.pending.length) return false;
    for (const next of this.neighbours(this.pending[this.done++] as Node)) this.add(next);
    return true;
  }
}
