import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { connect } from 'node:net';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { blockOf, Desk, deskWith, sql, statuses, step, variable } from '../support/desk';
import { errorsOf, goingOn, logsOf, script } from '../support/steps';
import { certificateIn, freePort } from './support/servers';
import { saved, savedRows } from './support/sql-suite';
import { api, serving } from './support/web';

const http = (name, from, details = '', more = {}) => step(name, 'http', { from, details, ...more });

const ids = (...numbers) => numbers.map((id) => ({ id }));

test('JSON, CSV and text replies keep every digit and their shape', async () => {
  const { base } = await api({
    list: () => '{"data": {"items": [{"id": 1909198862420847982, "price": 0.10, "tags": ["a"]}]}}',
    one: () => '{"rate": 1.25, "id": 1909198862420847982, "inner": {"n": 2}}',
    csv: ({ send }) =>
      send(
        200,
        { 'content-type': 'text/csv; charset=windows-1252', 'content-encoding': 'gzip' },
        gzipSync(Buffer.from('zip;sum\n00123;\x80 1', 'latin1')),
      ),
    'file.csv.gz': ({ send }) => send(200, { 'content-type': 'application/octet-stream' }, gzipSync('a,b\n1,2\n')),
    text: ({ send }) => send(200, { 'content-type': 'text/plain' }, 'a,b\nfine'),
    none: ({ send }) => send(204),
  });
  const desk = await deskWith([
    http('list', `${base}/list`, 'path: data.items'),
    http('csv', `${base}/csv`, 'types: sum text'),
    http('zipped', `${base}/file.csv.gz`),
    ...['one', 'text', 'none'].map((name) => http(name, `${base}/${name}`)),
    http('part', `${base}/one`, 'path: inner.n'),
    script(
      'shapes',
      'return [{ all: [${step_one}.inner, String(${step_one}.id), ${step_part}, ${step_text}, ${step_none}] }]',
    ),
    sql('row', 'select rate * 2 as twice from ${step_one}'),
    ...saved('list', 'csv', 'zipped', 'shapes', 'row'),
  ]);
  await desk.succeed();
  expect(desk.text('list.json')).toContain('{"id":1909198862420847982,"price":0.10,"tags":["a"]}');
  expect(['csv', 'zipped', 'shapes', 'row'].flatMap((name) => savedRows(desk, name))).toEqual([
    { zip: '00123', sum: '€ 1' },
    { a: 1, b: 2 },
    { all: [{ n: 2 }, '1909198862420847982', 2, 'a,b\nfine', []] },
    { twice: 2.5 },
  ]);
});

test('each style of paging gets every record once, and a cap on pages is a failure', async () => {
  const all = ids(1, 2, 3, 4, 5);
  const page = (number) => all.slice(number * 2 - 2, number * 2);
  const { base, at } = await api({
    link: ({ query: { p = 1 }, send }) =>
      send(
        200,
        {
          'content-type': 'text/csv',
          link: `</link?p=1>; rel="first"${p < 3 ? `, </link?p=${+p + 1}>; rel="next"` : ''}`,
        },
        `id\n${page(p)
          .map(({ id }) => id)
          .join('\n')}`,
      ),
    query: ({ path }) => {
      const number = Number(path.split('-')[1] ?? 1);
      return { totalSize: 5, records: page(number), ...(number < 3 && { nextRecordsUrl: `/query/01g-${number + 1}` }) };
    },
    odata: ({ query: { p = 1 } }) => ({
      value: page(p),
      '@odata.nextLink': p < 3 ? `${base}/odata?p=${+p + 1}` : null,
    }),
    // An empty page in the middle has a new cursor, and the last repeats its own.
    cursor: ({ query: { after = '' } }) =>
      ({
        '': '{"items": [{"id": 1}, {"id": 2}], "meta": {"next": 1909198862420847982}}',
        '1909198862420847982': { items: [], meta: { next: 'a+b=&c' } },
        'a+b=&c': { items: all.slice(2), meta: { next: 'a+b=&c' } },
      })[after],
    page: ({ query }) => page(query.page),
    zero: ({ query, send }) => (query.page < 3 ? page(+query.page + 1) : send(404)),
    clamped: ({ query }) => page(Math.min(query.page, 3)),
    offset: ({ query }) => ({ rows: all.slice(+query.skip, +query.skip + 2) }),
  });
  const styles = {
    link: 'next: link',
    query: 'next: url nextRecordsUrl\npath: records',
    odata: 'next: url @odata.nextLink\npath: value',
    cursor: 'next: cursor meta.next after\npath: items',
    page: 'next: page page\nmax_pages: 3',
    zero: 'next: page page',
    clamped: 'next: page page',
    offset: 'next: offset skip\npath: rows',
  };
  const desk = await deskWith(
    goingOn([
      ...Object.entries(styles).map(([name, details]) =>
        http(name, `${base}/${name}?q=a%20b${name === 'zero' ? '&page=0' : ''}`, details),
      ),
      http('capped', `${base}/link`, 'next: link\nmax_pages: 2'),
      http('counted', `${base}/page`, 'next: page page\nmax_pages: 2'),
      http('slip', `${base}/query`, 'next: url nextRecordUrl\npath: records'),
      ...saved(...Object.keys(styles)),
    ]),
  );
  const tooMany = expect.stringMatching(/^there is more after 2 pages\. Raise max_pages/);
  expect(errorsOf(await desk.run())).toEqual({
    capped: tooMany,
    counted: tooMany,
    slip: expect.stringContaining('Did you mean "nextRecordsUrl"?'),
  });
  expect(Object.keys(styles).map((name) => savedRows(desk, name))).toEqual(Object.keys(styles).map(() => all));
  expect(at('offset').map(({ url }) => url)).toEqual([0, 2, 4, 5].map((skip) => `/offset?q=a%20b&skip=${skip}`));
});

test('an error that comes as a later page, with status 200, is not taken for the end', async () => {
  const lastPages = {
    quota: { error: 'quota exceeded' },
    slack: { ok: false, data: [] },
    graph: { data: null, errors: [{ message: 'timed out' }] },
    jsend: { status: 'error', message: 'busy' },
    quiet: { data: [], errors: [], error: null, ok: true },
    unclear: { message: 'that is all' },
  };
  const { base } = await api({
    list: ({ query }) => (query.page > 1 ? lastPages[query.end] : { data: ids(1), more: 2 }),
  });
  for (const next of ['page page', 'cursor more page']) {
    const desk = await deskWith(
      goingOn(Object.keys(lastPages).map((end) => http(end, `${base}/list?end=${end}`, `path: data\nnext: ${next}`))),
    );
    const run = await desk.run();
    const errors = errorsOf(run);
    expect(Object.keys(errors)).toEqual(['quota', 'slack', 'graph', 'jsend']);
    expect(errors.quota).toContain('page 2 has an error in place of records: {"error":"quota exceeded"}');
    expect(JSON.stringify(logsOf(run))).toContain('page 2 has no data, and is taken as empty');
  }
});

test('a reply that is cut short, or is an error with status 200, fails, and a page that repeats counts once', async () => {
  const zipped = gzipSync(`n\n${Array.from({ length: 9000 }, (_, n) => n).join('\n')}`);
  const { base } = await api({
    cut: ({ send }) => send(200, { 'content-type': 'text/csv', 'content-encoding': 'gzip' }, zipped.subarray(0, 5000)),
    denied: () => ({ data: null, errors: [{ message: 'denied' }] }),
    deaf: () => ({ items: ids(1), next: 'c1' }),
  });
  const desk = await deskWith(
    goingOn([
      http('cut', `${base}/cut`),
      http('denied', `${base}/denied`, 'path: data'),
      http('deaf', `${base}/deaf`, 'path: items\nnext: cursor next after'),
    ]),
  );
  const ended = await desk.run();
  expect([errorsOf(ended), ended.steps.deaf.rows]).toEqual([
    {
      cut: expect.stringContaining('is compressed, and cut short or damaged'),
      denied: expect.stringContaining('the reply has an error in place of records'),
    },
    1,
  ]);
});

test('a form may be typed with spaces and line breaks, and a secret is whole and hidden however it is echoed', async () => {
  const secret = 'wJalr/K7#MD"E&NG';
  const { base, at } = await api({
    form: () => ids(1),
    php: ({ send }) => send(401, {}, JSON.stringify(secret).replace('/', '\\/').replace('&', '\\u0026')),
    html: ({ send }) => send(401, {}, secret.replace('&', '&amp;').replace('"', '&quot;').replace('/', '&#x2F;')),
  });
  const desk = await deskWith(
    {
      Steps: goingOn([
        http('form', `${base}/form`, '', { 'details.body': 'text=Hello there&who=${who}\nn=1' }),
        ...['php', 'html'].map((name) => http(name, `${base}/${name}`, 'headers: X-Key: {!env.API_KEY}')),
      ]),
      Variables: [variable('who', 'A&B=1+2')],
    },
    { '.env': `API_KEY=${secret} # from the portal` },
  );
  expect(errorsOf(await desk.run())).toEqual({
    php: expect.stringContaining('Unauthorized: "********"'),
    html: expect.stringContaining('Unauthorized: ********.'),
  });
  expect([at('form')[0].body, at('php')[0].headers['x-key']]).toEqual([
    'text=Hello%20there&who=A%26B%3D1%2B2&n=1',
    secret,
  ]);
});

test('basic, bearer and OAuth sign in, a token is renewed, and credentials go to the first origin only', async () => {
  const elsewhere = await api({ landing: () => ids(1) });
  let issued = 0;
  const { base, at } = await api({
    echo: () => ids(1),
    token: ({ headers, send }) =>
      headers.authorization ? { access_token: `granted-${++issued}`, expires_in: 3600 } : send(401),
    guarded: ({ headers, query, send }) =>
      query.page > 1 && headers.authorization === 'Bearer granted-1'
        ? send(401)
        : query.page < 3
          ? ids(+query.page)
          : [],
    away: ({ send }) => send(302, { location: `${elsewhere.base}/landing` }),
    onward: () => ({ rows: ids(0), next: `${elsewhere.base}/landing/2` }),
    blab: ({ headers, url, send }) => send(403, {}, `${url} ${headers.authorization} ${headers['x-api-key']}`),
  });
  const signedIn = 'auth: {!global.bearer}\nheaders: {!global.headers}';
  const desk = await deskWith({
    Steps: goingOn([
      http('basic', `${base}/echo/basic`, 'auth: {!global.basic}'),
      http('login', `${base.replace('//', '//ana:{!env.PASS}@')}/echo/login`),
      http('bearer', `${base}/echo/bearer`, signedIn),
      http('oauth', `${base}/guarded`, 'auth: {!global.oauth}\nnext: page page'),
      http('away', `${base}/away`, signedIn),
      http('onward', `${base}/onward`, `${signedIn}\nnext: url next\npath: rows`),
      ...['basic', 'bearer', 'oauth'].map((name) =>
        http(`blab_${name}`, `${base}/blab?key={!env.PASS}`, `auth: {!global.${name}}\nheaders: {!global.headers}`, {
          depends_on: 'oauth',
        }),
      ),
    ]),
    Variables: [
      ...blockOf('basic', { type: 'basic', user: 'ana', password: '{!env.PASS}' }),
      ...blockOf('bearer', { type: 'Bearer', token: '{!env.SF_TOKEN}' }),
      ...blockOf('oauth', {
        type: 'oauth2',
        token_url: `${base}/token`,
        client_id: 'app',
        client_secret: '{!env.PASS}',
        scope: 'a b',
      }),
      ...blockOf('headers', { 'X-API-Key': 'typed-key-123' }),
    ],
  });
  desk.env = { PASS: 'pa$&word!^/@', SF_TOKEN: 'sf-t0ken-value' };
  const ended = await desk.run();
  const basic = `Basic ${btoa('ana:pa$&word!^/@')}`;
  expect(['basic', 'login', 'bearer'].map((name) => at(`echo/${name}`)[0].headers.authorization)).toEqual([
    basic,
    basic,
    'Bearer sf-t0ken-value',
  ]);
  expect([ended.steps.oauth.rows, issued, at('token')[1].body]).toEqual([
    2,
    2,
    'grant_type=client_credentials&scope=a+b',
  ]);
  expect(elsewhere.seen.map(({ headers }) => [headers.authorization, headers['x-api-key']])).toEqual([
    [undefined, undefined],
    [undefined, undefined],
  ]);
  const refused = (scheme) => `GET ${base}/blab gave 403 Forbidden: /blab?key=******** ${scheme} ******** ********.`;
  const errors = Object.values(errorsOf(ended)).map((error) => error.replace(/\*{8}=*/g, '********'));
  expect(errors).toEqual([refused('Basic'), refused('Bearer'), refused('Bearer')]);
});

test('a value stays a value in a URL, a header and each kind of body, and a dry run posts nothing', async () => {
  const { base, at, seen } = await api({
    in: ({ send }) => send(200, {}, 'ok'),
    hook: ({ send }) => send(200, { 'content-type': 'application/json' }, 'ok'),
  });
  const value = 'a/b?c=d&e#"\\<é>';
  const post = (name, body, more = {}) => http(name, `${base}/in/${name}`, '', { 'details.body': body, ...more });
  const desk = await deskWith({
    Steps: goingOn([
      sql(
        'rows',
        "select 1909198862420847982 as id, timestamp '2027-01-04 09:30:00' as seen, '..' as dots, e'x\\r\\nEvil: 1' as lines",
      ),
      http('url', '{!job.base}/in/url/${v}?q=${v}', 'headers: X-Note: ${v}'),
      post('json', '{"text": "is ${v}", "bare": ${v}, "n": {!job.n}, "rows": ${step_rows}}'),
      post('form', 'a=${v}&b=1'),
      post('xml', '<a b="${v}"/>', { details: 'method: put' }),
      post('whole', '${step_rows}'),
      http('slack', '{!env.SLACK_WEBHOOK}', 'body: {"text": "${v}"}'),
      http('climbs', `${base}/in/x/\${step_rows.dots}/y`),
      http('splits', `${base}/in/x`, 'headers: X-Note: ${step_rows.lines}'),
    ]),
    Variables: [variable('v', value), variable('n', 1.5), variable('base', base)],
  });
  desk.env.SLACK_WEBHOOK = `${base}/hook/T000/s3cr3tpath`;
  const dry = await desk.run('--dry-run');
  expect([seen.map(({ method }) => method), logsOf(dry).slack]).toEqual([['GET'], ['would send POST ********.']]);
  const ended = await desk.run();
  expect(errorsOf(ended)).toEqual({
    climbs: expect.stringContaining("would lead out of the URL's path"),
    splits: expect.stringContaining('the header "X-Note" has a line break'),
  });
  const [url] = at('in/url');
  expect([
    decodeURIComponent(url.path.split('/')[3]),
    url.query,
    Buffer.from(url.headers['x-note'], 'latin1').toString(),
  ]).toEqual([value, { q: value }, value]);
  const sent = (path) => at(path).map(({ method, headers, body }) => [method, headers['content-type'], body]);
  const rows = '[{"id":1909198862420847982,"seen":"2027-01-04T09:30:00","dots":"..","lines":"x\\r\\nEvil: 1"}]';
  const json = JSON.stringify(value);
  expect(['in/json', 'in/form', 'in/xml', 'in/whole', 'hook'].flatMap(sent)).toEqual([
    ['POST', 'application/json', `{"text": "is ${json.slice(1)}, "bare": ${json}, "n": 1.5, "rows": ${rows}}`],
    ['POST', 'application/x-www-form-urlencoded', `a=${encodeURIComponent(value)}&b=1`],
    ['PUT', 'application/xml', '<a b="a/b?c=d&#38;e#&#34;\\&#60;é&#62;"/>'],
    ['POST', 'application/json', rows],
    ['POST', 'application/json', `{"text": ${json}}`],
  ]);
  expect(ended.stdout + ended.stderr).not.toContain('s3cr3t');
});

test('it waits as Retry-After says, fails on half a reply, and does not post twice for want of an answer', async () => {
  const times = [];
  const { base, at } = await api({
    busy: ({ count, send }) =>
      times.push(Date.now()) && count < 3
        ? send(count === 1 ? 429 : 503, { 'retry-after': count === 1 ? '1' : new Date(0).toUTCString() })
        : ids(1),
    never: ({ send }) => send(429, { 'retry-after': '86400' }),
    half: ({ response }) =>
      void response
        .writeHead(200, { 'content-type': 'text/csv', 'content-length': 99 })
        .write('id\n1\n', () => response.destroy()),
    stall: () => new Promise(() => {}),
    flaky: ({ count, send }) => (count < 2 ? send(500, {}, '<html><title>Oops</title></html>') : ids(1)),
    mute: ({ response }) => void response.destroy(),
  });
  const retried = { retries: 1, retry_delay: '1ms' };
  const desk = await deskWith(
    goingOn([
      ...['busy', 'never', 'half'].map((name) => http(name, `${base}/${name}`)),
      http('stall', `${base}/stall`, '', { timeout: '300ms' }),
      http('closed', `http://127.0.0.1:${await freePort()}/`),
      http('flaky', `${base}/flaky`, 'method: post', retried),
      http('mute', `${base}/mute`, 'method: post', retried),
    ]),
  );
  const ended = await desk.run();
  expect(errorsOf(ended)).toEqual({
    never: `GET ${base}/never gave 429 Too Many Requests. It says to retry after 86400.`,
    half: expect.stringMatching(/^the connection to \S+ was lost: /),
    stall: 'it took longer than its timeout of 0.3 s, and was stopped.',
    closed: expect.stringContaining('nothing listens there'),
    mute: expect.stringContaining('It may have happened all the same'),
  });
  expect([times[1] - times[0] > 990, at('mute').length, logsOf(ended).flaky]).toEqual([
    true,
    1,
    [expect.stringContaining('gave 500 Internal Server Error: Oops.')],
  ]);
});

test('it goes through the proxy in .env, and verifies a certificate', async () => {
  const desk = new Desk();
  const { key, cert } = certificateIn(desk.folder);
  const answer = (_request, response) => response.setHeader('content-type', 'application/json').end('[{"id":1}]');
  const secure = await serving(createSecureServer({ key: readFileSync(key), cert: readFileSync(cert) }, answer));
  const [plain, direct] = [await serving(createServer(answer)), await serving(createServer(answer))];
  const passed = [];
  const note = ({ method, url, headers }) =>
    passed.push(`${method} ${url} ${atob(headers['proxy-authorization'].slice(6))}`);
  const proxy = createServer((request, response) => note(request) && answer(request, response)).on(
    'connect',
    (request, client) => {
      note(request);
      client.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n');
      client.pipe(connect(secure, '127.0.0.1').on('error', () => {})).pipe(client);
    },
  );
  const address = `ana:p%40ss@127.0.0.1:${await serving(proxy)}`;
  desk.write('.env', `HTTP_PROXY=${address}\nHTTPS_PROXY=http://${address}\nNO_PROXY=127.0.0.1:${direct}`);
  const urls = {
    secure: `https://127.0.0.1:${secure}/`,
    plain: `http://127.0.0.1:${plain}/`,
    direct: `http://127.0.0.1:${direct}/`,
  };
  await desk.book({ Steps: goingOn(Object.entries(urls).map(([name, url]) => http(name, url))) });
  expect(errorsOf(await desk.run())).toEqual({
    secure: expect.stringMatching(/certificate cannot be verified .* NODE_EXTRA_CA_CERTS/),
  });
  expect(passed.sort()).toEqual([`CONNECT 127.0.0.1:${secure} ana:p@ss`, `GET ${urls.plain} ana:p@ss`]);
  desk.env.NODE_EXTRA_CA_CERTS = cert;
  expect(statuses((await desk.succeed()).run)).toEqual({ secure: 'success', plain: 'success', direct: 'success' });
});

test('a proxy that turns a request down has not sent it on, so a POST is not in doubt', async () => {
  const port = await freePort();
  const proxy = createServer((_request, response) => response.writeHead(407).end()).on('connect', ({ url }, client) =>
    client.end(`HTTP/1.1 ${url.startsWith('localhost') ? 403 : 407} No\r\n\r\n`),
  );
  const origins = {
    plain: `http://127.0.0.1:${port}`,
    secure: `https://127.0.0.1:${port}`,
    barred: `https://localhost:${port}`,
  };
  const desk = await deskWith(goingOn(Object.entries(origins).map(([name, url]) => http(name, url, 'method: post'))), {
    '.env': `HTTP_PROXY=127.0.0.1:${await serving(proxy)}`,
  });
  const login = 'the proxy wants a login. Put it in HTTPS_PROXY and HTTP_PROXY: http://user:password@host:port.';
  expect(errorsOf(await desk.run())).toEqual({
    plain: `cannot connect to ${origins.plain}: ${login}`,
    secure: `cannot connect to ${origins.secure}: ${login}`,
    barred: `cannot connect to ${origins.barred}: the proxy gives no way to it. Check the address, or add its host to NO_PROXY.`,
  });
});

test('rows in a body keep the order of their columns and all their text, and a whole number has no point', async () => {
  const { base, seen } = await api({ in: ({ send }) => send(204) });
  const desk = await deskWith([
    sql(
      'rows',
      `select e'1.50 \\\\" 2.0\\n' as note, 10.50 as "2027", 100.00 as "2026", 5::double as n, [0.05, 2.5] as list from range(2)`,
    ),
    http('post', `${base}/in`, 'body: {"rows": ${step_rows}}'),
  ]);
  await desk.succeed();
  const row = String.raw`{"note":"1.50 \\\" 2.0\n","2027":10.5,"2026":100,"n":5,"list":[0.05,2.5]}`;
  expect(seen[0].body).toBe(`{"rows": [${row},${row}]}`);
});

test('a header that cannot be sent is named, and leaves a POST in no doubt', async () => {
  const { base, seen } = await api({});
  const headers = {
    length: 'Content-Length: 99',
    expects: 'Expect: 100-continue',
    coded: 'Transfer-Encoding: chunked',
  };
  const desk = await deskWith(
    goingOn(Object.entries(headers).map(([name, header]) => http(name, base, `body: a=1\nheaders: ${header}`))),
  );
  const naming = (header) =>
    expect.stringMatching(`^the request cannot be sent: .*${header} header.* Leave that header out.$`);
  expect([errorsOf(await desk.run()), seen]).toEqual([
    { length: naming('content-length'), expects: naming('expect'), coded: naming('transfer-encoding') },
    [],
  ]);
});

test('a POST whose reply points to a page that fails is not sent again', async () => {
  const { base, at } = await api({
    order: ({ send }) => send(303, { location: '/receipt' }),
    receipt: ({ send }) => send(500),
  });
  const desk = await deskWith([
    step('post', 'http', { from: `${base}/order`, details: 'body: a=1', retries: 2, retry_delay: '0s' }),
  ]);
  expect((await desk.run()).steps.post.error).toMatch(/was taken.*GET .*receipt gave 500/);
  expect((await desk.run('--resume')).problems.join()).toContain('--in-doubt');
  expect(at('order').length).toBe(1);
});
