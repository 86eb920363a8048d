/** What must be done even if the process ends abruptly. A signal that ends it raises no `exit` event. */
export const beforeDying = new Set<() => void>();

function settleUp(): void {
  for (const work of beforeDying) work();
}

process.on('exit', settleUp);

/** Unlike `process.exit`, this does not wait for a thread that is in a query. */
export function die(signal: NodeJS.Signals): void {
  settleUp();
  process.kill(process.pid, signal);
}
