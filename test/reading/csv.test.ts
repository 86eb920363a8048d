import { gzipSync } from 'node:zlib';
import { test } from 'vitest';
import { expectReads, logged, rows } from './read';

const XY = { names: ['a', 'b'], rows: rows('x|y', 'z|w') };
const bytes = (text) => Buffer.from(text, 'latin1');

test('the delimiter is found, or set', () =>
  expectReads([
    ['a;b\nx;y\nz;w', XY],
    ['a|b\nx|y\nz|w\n', XY],
    [{ content: 'a\tb\nx\ty\nz\tw\n', name: 'IN.TSV' }, XY],
    ['sep=;\na;b\nx;y\nz;w\n', XY],
    ['a, b\nx, y\nz, "w"\n', XY],
    [{ content: 'a§b\nx§y\nz§w\n', details: 'delimiter: §' }, XY],
    [{ content: 'a b\nx y\nz w\n', name: 'in.dat', details: 'delimiter: space\nformat: csv' }, XY],
    ['A;B\n1,1;2,2\n', { names: ['A', 'B'], rows: rows('1.1|2.2') }],
    ['a,b\nx,p;q;r\ny,s;t;u\n', { rows: rows('x|p;q;r', 'y|s;t;u') }],
    ['price\n1,5\n2,25\n', { names: ['price'], rows: rows('1.50', '2.25') }],
    ['a,b\n x , y\n', { rows: rows(' x | y') }],
  ]));

test('no row is lost, whatever the line ends and blank lines around the header', () => {
  const ends = ['\n', '\r\n', '\r'];
  const tops = ['', '⏎', 'Title⏎⏎', '"Two\nlines"⏎'];
  return expectReads(
    tops
      .flatMap((top) =>
        ends.flatMap((first) =>
          ends.map((rest) => [top.replaceAll('⏎', first) + 'a,b⏎x,y⏎⏎z,w⏎'.replaceAll('⏎', rest), XY]),
        ),
      )
      .concat([
        ['T\n\r\na,b\r\nx,y\r\nz,w\r\n', XY],
        ['a,b\r\nx,y\nz,w\r', XY],
        ...ends.map((end) => [
          {
            content: `a,b\r\n${'x,y\r\n'.repeat(20_000)}z,w${end}z,w${end}`,
            query: 'select b, count(*) from rows group by b order by b',
          },
          { rows: rows('w|2', 'y|20000') },
        ]),
      ]),
  );
});

test('the header is found below title rows, or set', () =>
  expectReads([
    ['Sales\nJanuary\n\na,b\nx,y\nz,w\n', { ...XY, log: logged(/the header is row 4, below 2 title rows/) }],
    ['Sales,\n,\na,b\nx,y\nz,w\n', XY],
    ['Account:,17\n\na,b\nx,y\nz,w\n', XY],
    ['Account,17\nFrom,May\n\nday,text,sum\n1,x,2\n', { names: ['day', 'text', 'sum'] }],
    ['Who,,Values\nname,city,qty\nAl,Rome,3\n', { names: ['name', 'city', 'qty'] }],
    ['name,code,\nAl,B,note\nBo,7,x\n', { names: ['name', 'code', 'C'] }],
    ['T,,\nS,,\nU,,\nV,,\na,b,c\n', { names: ['a', 'b', 'c'], rows: [] }],
    ['Title\nid,note\n1,\n2,\n', { names: ['id', 'note'] }],
    [',2025,2026\nNorth,1,2\n', { names: ['A', '2025', '2026'], log: [] }],
    [{ content: 'p,q\n\na,b\nx,y\nz,w\n', details: 'header: 3' }, XY],
    [
      { content: 'x\n\nz,w\n', details: 'header: no' },
      { names: ['A', 'B'], rows: rows('x|∅', '∅|∅', 'z|w') },
    ],
    [{ content: 'a,b\n\nx,y\n', details: 'header: 2' }, { error: /row 2 of .* is empty/ }],
    ['a,A," b\nc ",,\n1,2,3,4,\n', { names: ['a', 'A_2', 'b c', 'D'] }],
    ['a,b\n', { names: ['a', 'b'], rows: [] }],
    ['17,2.5\n18,3.5\n', { log: logged(/^warning: .*looks like data.*header: no/) }],
  ]));

test('one wider row does not turn the rows above it into titles', () =>
  expectReads([
    ['name,city\nAl,Rome\nSmith, John,Paris, France\nBo,Oslo\n', { error: /row 3 of .* has 4 values/ }],
    ['name,city\nAl,Rome\nSmith, John,Paris, France\n', { error: /row 3 of .* has 4 values/ }],
    ['name\nAl\nSmith, John\nBo\n', { error: /row 3 of .* has 2 values/ }],
    ['a,b,,\nx,y,,\nz,w,see,note\nu,v,,\n', { names: ['a', 'b', 'C', 'D'] }],
  ]));

test('a closing Total row is left out and logged, unless it is to be kept', () =>
  expectReads([
    [
      'id,n\n1,5\nTotal,5\n\n',
      { types: ['BIGINT', 'BIGINT'], rows: rows('1|5'), log: logged(/"Total" row is left out/) },
    ],
    [
      { content: 'id,n\n1,5\nTotal,5\n', details: 'total_row: keep' },
      { rows: rows('1|5', 'Total|5'), log: [] },
    ],
    ['id,n\n1,5\nTotal,5\n,\nExported by X,\n', { rows: rows('1|5'), log: logged(/left out, with 1 note below it/) }],
    ['firm,land\nTotal,France\nShell,\n', { rows: rows('Total|France', 'Shell|∅') }],
    ['id,n\nTotal,5\nTotal Energies,6\n', { rows: rows('Total|5', 'Total Energies|6') }],
  ]));

test('short rows are filled with a warning, and empty values past the last column are passed over', () =>
  expectReads([
    ['a,b\nx,y\nz\n', { rows: rows('x|y', 'z|∅'), log: logged(/^warning: .*1 row with fewer values.*from row 3/) }],
    ['a,b\n"x\ry",1\nz\n', { rows: rows('x\ry|1', 'z|∅') }],
    ['a,b\nx,y,,\nz,w\n', { ...XY, log: [] }],
    ['a,b\n5" nail,"say ""hi"""\n', { rows: rows('5" nail|say "hi"') }],
  ]));

test('text is UTF-8, unless a byte-order mark or the setting says otherwise', () =>
  expectReads([
    ['\ufeff"a",b\nx,y\nz,w\n', XY],
    [{ content: Buffer.from('\ufeffa\tb\r\nx\ty\r\nz\tw\r\n', 'utf16le') }, XY],
    [{ content: gzipSync('a,b\nx,y\nz,w\n'), name: 'in.csv.gz' }, XY],
    [{ content: bytes('a\n\x80\x92\x96\n'), details: 'encoding: windows-1252' }, { rows: [['€’–']] }],
    [{ content: bytes('a\n\x87\x40\n'), details: 'encoding: Shift_JIS' }, { rows: [['①']] }],
    [{ content: Buffer.from('a,b\nx,y\nz,w\n', 'utf16le'), details: 'encoding: utf-16' }, XY],
    [{ content: Buffer.from('a,b\nx,y\nz,w\n', 'utf16le') }, { error: /not utf-8 text.*encoding: utf-16/ }],
    [{ content: bytes('a\nx\ncaf\xe9\n') }, { error: /line 3 of .* is not utf-8 text. Set encoding/ }],
    [{ content: bytes(`a\n${'x\n'.repeat(600_000)}caf\xe9\n`) }, { error: /line 600002 of .* is not utf-8 text/ }],
    [{ content: 'a\n', details: 'encoding: klingon' }, { error: /unknown encoding "klingon"/ }],
  ]));

test('a file that cannot be read gets one message with the cause and the row', () =>
  expectReads([
    [{ files: { 'orders.csv': 'a\n' }, from: 'order.csv' }, { error: /no file 0\/order.csv. Did you mean orders.csv/ }],
    [{ files: { 'in/a.csv': 'a\n' }, from: 'in' }, { error: /is a folder/ }],
    [{ content: 'a\n', name: 'in.dat' }, { error: /Set format to/ }],
    ['', { error: /is empty/ }],
    ['a,b\r\n"x\ny",1\r\n\r\n1,2,3\r\n', { error: /row 4 of .* has 3 values, but the header has 2/ }],
    [`a,b\n${'1,2\n'.repeat(50_000)}1,2,3\n`, { error: /row 50002 of .* has 3 values/ }],
    ['a,b\n1,2\n1,"x\n2,y\n', { error: /row 3 of .* never closed/ }],
    [`a,b\n${'1,2\n'.repeat(50_000)}1,"x\n2,y\n`, { error: /row 50002 of .* never closed/ }],
    [`a,b\n${'1,2\n'.repeat(50_000)}1,"x"y\n`, { error: /row 50002 of .* text after it/ }],
    [{ content: 'T\r\n\r\na,b\r\n1,2\r\n\r\nx,3\r\n', details: 'types: a integer' }, { error: /row 6 of/ }],
    [{ content: 'a,b\n1,2\n\t,\t\nx,3\n', details: 'types: a integer' }, { error: /row 4 of/ }],
    [{ content: 'a,b\n1,2\n', name: 'in.csv.gz' }, { error: /not compressed as its name says/ }],
    [{ content: gzipSync('a,b\n1,2\n').subarray(0, 15), name: 'in.csv.gz' }, { error: /cut short/ }],
    [{ content: 'a,b\n1,2\n3,4\n5,6\n', name: 'in.parquet' }, { error: /in.parquet is not a Parquet file/ }],
    ['PK\x03\x04', { error: /set format: xlsx/ }],
  ]));

test('a file that only passes for CSV is named for what it is', () =>
  expectReads([
    ['<!DOCTYPE html>\n<html><body>Sign in</body></html>\n', { error: /is a web page or XML/ }],
    ['[\n {"a":1,"b":2}\n]', { error: /is JSON.*format: json/ }],
    ['"a,b"\n"1,2"\n"3,""x,y"""\n', { error: /each row of .* is one quoted value with ","/ }],
    [{ content: '"a,b"\n"x,y"\n', details: 'delimiter: comma' }, { rows: [['x,y']] }],
    ['"Last, first"\n"Li, Bo"\n', { rows: [['Li, Bo']] }],
  ]));
