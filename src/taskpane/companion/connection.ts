import type { LiveRequest } from '../../model/api/live';
import type { WorkbookEvent } from '../../model/api/replies';
import { Fault, messageOf } from '../../model/problems';
import { revive, serialize } from '../../model/value';
import type { Host } from '../host';
import { Client, Refusal } from './client';
import type { Subject } from './queries';

const RETRY_MS = 1000;
const LOCATION_POLL_MS = 2000;

export type Link = 'connecting' | 'connected' | 'lost' | 'refused';

export interface ConnectionListener {
  onLink(link: Link): void;
  onChange(subject: Subject): void;
}

/** EventSource cannot send the token. */
async function* eventsIn({ body }: Response): AsyncGenerator<WorkbookEvent> {
  const reader = (body as NonNullable<Response['body']>).pipeThrough(new TextDecoderStream()).getReader();
  let rest = '';
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    const lines = piece.value.split('\n');
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? '';
    for (const line of lines) if (line.startsWith('data: ')) yield JSON.parse(line.slice('data: '.length));
  }
}

/** Follows one workbook for as long as the page shows it. In Excel, it also lends the companion the live cells. */
export class Connection {
  private readonly client: Client;
  private told: string | undefined;

  constructor(
    id: string,
    private readonly host: Host | undefined,
  ) {
    this.client = new Client(id, undefined);
  }

  /** Excel has no event for Save As. */
  async tellLocation(): Promise<void> {
    const location = await this.host?.location();
    if (location === undefined || location === this.told) return;
    await this.client.post([], { location }, { method: 'PUT' });
    this.told = location;
  }

  async keep(listener: ConnectionListener, signal: AbortSignal): Promise<void> {
    const polling = setInterval(() => this.tellLocation().catch(() => {}), LOCATION_POLL_MS);
    while (!signal.aborted) {
      const error = await this.follow(listener, signal).catch((thrown) => thrown);
      if (!signal.aborted) listener.onLink(error instanceof Refusal && error.status === 401 ? 'refused' : 'lost');
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
    clearInterval(polling);
  }

  private async follow(listener: ConnectionListener, signal: AbortSignal): Promise<void> {
    this.told = undefined;
    await this.tellLocation();
    const response = await this.client.send(['events'], { query: { pane: this.host && 'yes' }, signal });
    listener.onLink('connected');
    for await (const event of eventsIn(response)) {
      if (event.type === 'call') void this.answer(event.id, revive(event.request));
      else listener.onChange(event.type);
    }
  }

  private async answer(id: number, request: LiveRequest): Promise<void> {
    const reply = await this.host?.answer(request).then(
      (answer) => ({ answer: serialize(answer ?? null) }),
      (error) => ({ fault: messageOf(error), cell: error instanceof Fault ? error.place.cell : undefined }),
    );
    // If the companion has gone, the stream ends too, and that is reported.
    await this.client.post(['answers', String(id)], reply).catch(() => {});
  }
}
