import { gzipSync } from 'node:zlib';
import { test } from 'vitest';
import { expectReads, logged, rows } from './read';

const json = (content, details?) => ({ content, details, name: 'in.json' });
const lines = (content) => ({ content, name: 'in.jsonl' });

test('records become rows, with a column for every key', () => {
  const both = { names: ['a', 'b'], rows: rows('1|∅', '2|x') };
  return expectReads([
    [json('\ufeff[{"a":1},{"b":"x","a":2}]'), both],
    [lines('{"a":1}\r\n\r\n{"b":"x","a":2}'), both],
    [{ content: gzipSync('{"a":1}\n{"b":"x","a":2}\n'), name: 'in.ndjson.gz' }, both],
    [json('{"data":{"items":[{"a":1},{"a":2,"b":"x"}]}}', 'path: data.items'), both],
    [json('{"n":1,"items":[{"a":1}]}'), { names: ['n', 'items'], log: logged(/set path: items/) }],
    [json('[1,2]'), { names: ['value'], rows: rows('1', '2') }],
    [json('[]'), { rows: [] }],
    [json('[]', 'types: id integer, day date'), { names: ['id', 'day'], types: ['BIGINT', 'DATE'], rows: [] }],
    [
      json('[{"a":1,"A":2,"":3,"a.b":4,"x\\"y":5}]'),
      { names: ['a', 'A_2', 'C', 'a.b', 'x"y'], rows: rows('1|2|3|4|5') },
    ],
  ]);
});

test('numbers keep their digits, strings are no numbers, and nested values are JSON', () =>
  expectReads([
    [
      json('[{"a":1909198862420847982,"b":0.10,"c":12345678901234567890123,"d":{"x":[12345678901234567890.5]}}]'),
      {
        types: ['BIGINT', 'DECIMAL(20,2)', 'VARCHAR', 'JSON'],
        rows: rows('1909198862420847982|0.10|12345678901234567890123|{"x":[12345678901234567890.5]}'),
      },
    ],
    [
      json('[{"a":"1","b":"true","c":"2026-01-15","d":true,"e":1e5}]'),
      { types: ['VARCHAR', 'VARCHAR', 'DATE', 'BOOLEAN', 'BIGINT'] },
    ],
    [json('[{"a":"1.5"},{"a":2}]', 'types: a decimal'), { rows: rows('1.5', '2.0') }],
    [json('[{"a":1.234}]', 'decimal: comma'), { rows: rows('1.234') }],
    [json('[{"a":1.234},{"a":"2,5"}]', 'types: a decimal\ndecimal: comma'), { rows: rows('1.234', '2.500') }],
    [
      { ...lines(`${'{"a":1}\n'.repeat(50_000)}{"a":1.5,"b":"R1"}\n`), query: 'select sum(a), max(b) from rows' },
      { rows: rows('50001.5|R1') },
    ],
  ]));

test('broken JSON is refused with its place', () =>
  expectReads([
    [json('\n\n[\n{"a":1},\n{"a":}\n]'), { error: /line 5 of 0\/in.json is not valid JSON/ }],
    [json('[{"a":1},\n{"a":'), { error: /line 2 of .* unexpected end/ }],
    [lines('{"a":1}\n{"a":\n{"a":3}\n'), { error: /record 2 of .* is not valid JSON/ }],
    [lines('[\n{"a":1}\n]'), { error: /format: json/ }],
    [json('[{"a":1},{"a":1,"a":2}]'), { error: /record 2 of .* has the key "a" twice/ }],
    [json('[{"a\\u0000":1}]'), { error: /record 1 of .* has a key with/ }],
    [json('[{"a":1},5]'), { error: /record 2 of .* is not an object/ }],
    [json('{"items":[]}', 'path: item'), { error: /unknown key "item". Did you mean "items"/ }],
    [json(''), { error: /is empty/ }],
  ]));

test('the message shows the text that is no JSON, and names what it is', () =>
  expectReads([
    [json('```json\n[{"a":1}]\n```\n'), { error: /line 1 of .* a Markdown code fence, at "```json"/ }],
    [json('[\r\n{"é":1},\r\n// old\r\n{"a":2}]'), { error: /line 3 of .* a comment, at "\/\/ old"/ }],
    [json("[{'a':1}]"), { error: /quotes other than ", at "'a':1/ }],
    [json('<html>Sign in</html>'), { error: /HTML or XML/ }],
    [lines('{"a":1}\n\n# note\n{"a":2}\n'), { error: /record 2 of .* a comment, at "# note"/ }],
    [lines('{"a":1}\n{"a":None}\n'), { error: /record 2 of .* at "None}"/ }],
  ]));

test('JSON Lines may have any line ends', () =>
  expectReads([[lines('{"a":1}\r{"a":2}\r\n{"a":3}\r'), { rows: rows('1', '2', '3') }]]));

test('the log names the setting that reaches nested records, or numbers in quotes', () =>
  expectReads([
    [json('{"tags":["x"],"data":{"items":[{"a":1}]}}'), { log: logged(/set path: data.items\.$/) }],
    [
      json('[{"a":1},{"a":"n/a"},{"a":2}]'),
      { log: logged(/"a" is read as text, because record 2 of .* holds "n\/a"/) },
    ],
    [json('{"tags":["x"],"size":{"a":1}}'), { log: [] }],
    [
      json('[{"a":"1.5","b":1,"zip":"01","c":""},{"a":null,"b":""}]'),
      { log: logged(/set types: a decimal, b decimal\.$/) },
    ],
    [json('[{"a":"1.5"},{"a":""}]', 'types: A decimal'), { rows: rows('1.5', '∅'), log: [] }],
  ]));

test('numbers keep their digits wherever the file is cut into pieces, and a broken one is shown as it is written', () => {
  const numbers = Array.from({ length: 30_000 }, (_, at) => `${at}.12345678901234567${at % 10}`);
  return expectReads([
    [json(`[${numbers}]`), { rows: numbers.map((number) => [number]) }],
    [json('[{"a":{"b":[-0,1E2,"1.50",0.10,true,false]}}]'), { rows: [['{"b":[-0,1E2,"1.50",0.10,true,false]}']] }],
    [json('[{"a":1.2.3,"b":0.50}]'), { error: '.3,"b":0.50}]' }],
  ]);
});
