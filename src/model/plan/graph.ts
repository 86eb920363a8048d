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
  upstream(node: Node, found = new Set<Node>()): Set<Node> {
    return reach(node, (next) => this.needs(next).keys(), found);
  }

  downstream(node: Node): Set<Node> {
    return reach(node, (next) => this.backward.get(next) ?? [], new Set());
  }

  /** Adds the edge unless it would close a cycle; then it gives that cycle, from `node` back to `node`. */
  link(node: Node, needed: Node, reason: Reason): Node[] | undefined {
    if (node === needed) return [node, node];
    if (this.needs(needed).size > 0 && this.downstream(node).has(needed)) return [node, ...this.path(needed, node)];
    this.add(node, needed, reason);
    return undefined;
  }

  /** Makes the node wait for each candidate that does not wait for it. Gives all that it then waits for. */
  linkWherePossible(node: Node, candidates: Node[], reason: Reason): Set<Node> {
    const downstream = this.downstream(node);
    const upstream = this.upstream(node);
    for (const candidate of candidates) {
      if (candidate === node || downstream.has(candidate) || upstream.has(candidate)) continue;
      this.add(node, candidate, reason);
      this.upstream(candidate, upstream.add(candidate));
    }
    return upstream;
  }

  private add(node: Node, needed: Node, reason: Reason): void {
    if (!this.needs(node).has(needed)) this.forward.get(node)?.set(needed, reason);
    this.backward.get(needed)?.add(node);
  }

  private path(from: Node, to: Node): Node[] {
    const leadsThere = this.downstream(to).add(to);
    const path = [from];
    for (let node = from; node !== to; path.push(node)) {
      node = [...this.needs(node).keys()].find((next) => leadsThere.has(next)) as Node;
    }
    return path;
  }
}

function reach<Node>(start: Node, neighbours: (node: Node) => Iterable<Node>, found: Set<Node>): Set<Node> {
  const pending = [start];
  for (const node of pending) {
    for (const next of neighbours(node)) {
      if (found.has(next)) continue;
      found.add(next);
      pending.push(next);
    }
  }
  return found;
}
