import { DateTime, type Zone } from 'luxon';
import { count } from '../../model/problems';
import { fieldOf } from './lines';
import type { Arrival } from './mysql-types';
import type { Work } from './session';

/** A TIMESTAMP has come as a time that the zone's clocks show twice. */
export class RepeatedHour extends Error {}

const NO_DATE = /^0000|^\d{4}-(00|\d\d-00)/;

/** Turns the driver's rows into lines. */
export class MysqlRows {
  private readonly noDates = new Map<string, number>();
  /** By quarter of an hour, which no change of offset falls inside. */
  private readonly offsets = new Map<string, string>();
  private readonly converters: (((value: never) => unknown) | undefined)[];

  /** `zone` is the session's. */
  constructor(
    arrivals: Arrival[],
    private readonly zone: Zone,
  ) {
    this.converters = arrivals.map(({ name, kind, isBits }) => {
      if (isBits) return (bits: Buffer) => BigInt(`0x${bits.toString('hex')}`);
      if (kind === 'instant') return (text: string) => this.dated(text, name) && this.withOffset(text);
      return kind === 'date' || kind === 'datetime' ? (text: string) => this.dated(text, name) : undefined;
    });
  }

  async *lines(batches: AsyncIterable<unknown[][]> | unknown[][][]): AsyncGenerator<string> {
    for await (const rows of batches) yield rows.map((row) => this.line(row)).join('');
  }

  private line(values: unknown[]): string {
    let line = '';
    for (let at = 0; at < values.length; at++) {
      const [value, convert] = [values[at], this.converters[at]];
      line += (at > 0 ? '\t' : '') + fieldOf(convert && value !== null ? convert(value as never) : value);
    }
    return `${line}\n`;
  }

  warn({ log }: Work): void {
    for (const [name, found] of this.noDates)
      log(
        'warning',
        `column "${name}" has ${count(found, 'date')} such as 0000-00-00, which ${found > 1 ? 'are' : 'is'} read as empty.`,
      );
  }

  private dated(text: string, name: string): string | null {
    if (!NO_DATE.test(text)) return text;
    this.noDates.set(name, (this.noDates.get(name) ?? 0) + 1);
    return null;
  }

  private withOffset(written: string): string {
    const text = written.length > 10 ? written : `${written} 00:00:00`;
    const quarter = this.zone.isUniversal ? '' : `${text.slice(0, 13)} ${Math.floor(Number(text.slice(14, 16)) / 15)}`;
    if (!this.offsets.has(quarter)) {
      const moment = DateTime.fromSQL(text, { zone: this.zone });
      if (moment.getPossibleOffsets().length > 1) throw new RepeatedHour();
      this.offsets.set(quarter, moment.toFormat('ZZ'));
    }
    return text + this.offsets.get(quarter);
  }
}
