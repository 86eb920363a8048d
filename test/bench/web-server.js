// Serves records to the benchmark: `count` of them from `offset` on, and at most `limit`, as JSON or as CSV.
import { createServer } from 'node:http';

const server = createServer((request, response) => {
  const { pathname, searchParams } = new URL(request.url, 'http://localhost');
  const {
    count = 1,
    offset = 0,
    limit = count,
  } = Object.fromEntries(searchParams.entries().map(([key, text]) => [key, Number(text)]));
  const records = Array.from({ length: Math.max(0, Math.min(limit, count - offset)) }, (_, at) => ({
    id: offset + at,
    name: `Customer ${at}`,
    day: '2026-01-05',
    amount: at / 4,
  }));
  const isCsv = pathname.endsWith('.csv');
  request.resume().on('end', () => {
    response.setHeader('content-type', isCsv ? 'text/csv' : 'application/json');
    response.end(
      isCsv ? ['id,name,day,amount', ...records.map(Object.values)].join('\n') : JSON.stringify({ data: records }),
    );
  });
});
server.listen(0, '127.0.0.1', () => process.send(server.address().port));
