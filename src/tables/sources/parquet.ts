import { writeFile } from 'node:fs/promises';
import type { LocalFile } from '../../files/find';
import { isGzipped, readBytes } from '../../files/read';
import { Fault } from '../../model/problems';
import { sqlName } from '../../model/tokens/sql-renderer';
import { QueryFault } from '../query-fault';
import { decimalType, isNested, scaleOf } from '../table';
import { parquetScan } from '../tables';
import type { Reading, Source } from './source';

/** The type that the same values would get from any other source. */
function commonType(type: string): string {
  if (isNested(type)) return 'JSON';
  if (/^U?(TINYINT|SMALLINT|INTEGER)$/.test(type)) return 'BIGINT';
  const scale = scaleOf(type);
  return scale === undefined ? type : decimalType(scale, Number(/\d+/.exec(type)) - scale);
}

export async function parquetSource(file: LocalFile, { tables }: Reading): Promise<Source> {
  const path = isGzipped(file) ? tables.scratchFile() : file.path;
  if (isGzipped(file)) await writeFile(path, readBytes(file), { signal: tables.signal });
  const rows = parquetScan(path);
  try {
    const { columns } = await tables.create(`FROM ${rows} LIMIT 0`);
    const converted = columns.map(({ name, type }) => {
      const value = isNested(type) ? `to_json(${sqlName(name)})` : `${sqlName(name)}::${commonType(type)}`;
      return `${commonType(type) === type ? sqlName(name) : value} AS ${sqlName(name)}`;
    });
    const table = await tables.create(`SELECT ${converted} FROM ${rows}`);
    return {
      label: file.label,
      table,
      hints: columns.map(() => undefined),
      locate: (row) => `row ${row + 1} of ${file.label}`,
    };
  } catch (error) {
    if (!(error instanceof QueryFault)) throw error;
    if (/magic bytes|too small to be/.test(error.original))
      throw new Fault(`${file.label} is not a Parquet file, or is cut short. Set format, or get a fresh copy.`);
    throw new Fault(`cannot read ${file.label} as Parquet: ${error.message}`);
  }
}
