import { isUtf8 } from 'node:buffer';
import { LARGEST_TREE } from '../package/package';
import { Damaged, TooLarge, type ZipPart } from '../package/zip';

/** One row or string may not be longer than this, since it is held whole. */
const LONGEST_ITEM = 1 << 28;

/** Chunks in batches no smaller than what is left over from the last, so that a long item is not searched anew for each. */
async function* batches(part: ZipPart, leftOver: () => number): AsyncGenerator<Buffer[]> {
  let [batch, size]: [Buffer[], number] = [[], 0];
  for await (const chunk of part.chunks()) {
    batch.push(chunk);
    size += chunk.length;
    if (size + leftOver() > LONGEST_ITEM) throw new TooLarge(`${part.name} has one element of more than 256 MB`);
    if (size < leftOver()) continue;
    yield batch;
    [batch, size] = [[], 0];
  }
  if (size > 0) yield batch;
}

/**
 * A large part in three sections: a head, a long list of items, and a tail.
 * The items come in buffers that hold whole items only, so a scanner never has to stop in the middle of one.
 */
export class Sections {
  /** What stands before the list's element. Set once `items` has started. */
  head = '';
  /** What stands after it. Set once `items` has ended. */
  tail = '';
  /** The namespace prefix of the list, with its colon. */
  prefix = '';

  constructor(
    private readonly part: ZipPart,
    private readonly list: string,
    private readonly item: string,
  ) {}

  async *items(): AsyncGenerator<Buffer> {
    let state: 'head' | 'items' | 'tail' = 'head';
    let rest: Buffer = Buffer.alloc(0);
    for await (const batch of batches(this.part, () => rest.length)) {
      if (state !== 'items' && rest.length > LARGEST_TREE)
        throw new TooLarge(`${this.part.name} has more than ${LARGEST_TREE >> 20} MB around its ${this.list}`);
      rest = rest.length > 0 ? Buffer.concat([rest, ...batch]) : (batch[0] as Buffer);
      if (state === 'head') {
        const opening = new RegExp(`<([\\w.-]+:)?${this.list}(?:\\s[^<>]*?)?(/?)>`).exec(rest.toString('latin1'));
        if (!opening) continue;
        this.head = new TextDecoder().decode(rest.subarray(0, opening.index));
        this.prefix = opening[1] ?? '';
        rest = rest.subarray(opening.index + opening[0].length);
        state = opening[2] ? 'tail' : 'items';
      }
      if (state === 'tail') continue;
      const closeItem = `</${this.prefix}${this.item}>`;
      const last = rest.lastIndexOf(closeItem);
      let end = last < 0 ? 0 : last + closeItem.length;
      const closing = rest.indexOf(`</${this.prefix}${this.list}`, end);
      const afterClosing = closing < 0 ? 0 : rest.indexOf('>', closing) + 1;
      if (afterClosing > 0) [state, end] = ['tail', closing];
      const items = rest.subarray(0, end);
      rest = rest.subarray(afterClosing || end);
      if (!isUtf8(items)) throw new Damaged(`${this.part.name} is not valid UTF-8`);
      if (items.length > 0) yield items;
    }
    if (state !== 'tail') throw new Damaged(`${this.part.name} has no complete ${this.list}`);
    this.tail = rest.toString();
  }

  /** The part's XML with the list left empty. */
  frame(): string {
    return `${this.head}<${this.prefix}${this.list}/>${this.tail}`;
  }
}
