import { readdirSync, readFileSync } from 'node:fs';
import { simpleParser } from 'mailparser';
import { expect, test } from 'vitest';
import { Desk, deskWith, sql, step } from '../support/desk';
import { errorsOf, forEach, goingOn, logsOf } from '../support/steps';
import { MAIL_PASSWORD, mailServer } from './support/mail';
import { certificateIn } from './support/servers';

const email = (name, to, details = '', more = {}) =>
  step(name, 'email', { to, details, 'details.connection': '{!env.MAIL}', ...more });

test('a mail has its table and attachments, values stay text, and a folder receives it as a draft', async () => {
  const { url, mails } = await mailServer();
  const letter = [
    '${step_who.name} <${step_who.address}>; bo@example.com',
    'subject: For ${step_who.name}\ncc: ${step_who.nobody}\nbcc: cy@example.com\nattach: out/*.csv, "a, b.txt"',
  ];
  const body = { code: '<p>Dear <b>${step_who.name}</b>,</p>', from: '${step_rows}' };
  const desk = await deskWith(
    [
      sql(
        'who',
        String.raw`select e'Doe, <i>Jo</i> <x@evil.example>\r\nBcc: y@evil.example' as name, 'jo@example.com' as address, null as nobody`,
      ),
      sql('rows', `select '<script>&' as "a<b", (range * 0.10)::decimal(9,2) as amount from range(1, 203)`),
      email('send', ...letter, body),
      email('draft', ...letter, { ...body, 'details.connection': 'drafts' }),
      email('plain', 'bo@example.com', 'sender: Reports <r@example.com>', { code: '1 < 2\n${step_who.address}' }),
    ],
    { 'out/売上.csv': 'a\n1\n', 'a, b.txt': 'text' },
  );
  desk.env.MAIL = url;
  const dry = await desk.succeed('--dry-run');
  expect([mails, readdirSync(desk.folder).includes('drafts'), logsOf(dry).plain]).toEqual([
    [],
    false,
    ['would send "" to bo@example.com.'],
  ]);
  await desk.succeed();
  const [mail, plain] = mails;
  const [file] = readdirSync(desk.path('drafts'));
  const draft = await simpleParser(desk.bytes(`drafts/${file}`));
  expect([mail.recipients, mail.bcc, mail.from.text]).toEqual([
    ['jo@example.com', 'bo@example.com', 'cy@example.com'],
    undefined,
    'reports@example.com',
  ]);
  expect([draft.headers.get('x-unsent'), draft.bcc.text, file]).toEqual([
    '1',
    'cy@example.com',
    expect.stringMatching(/ jo@example.com For Doe.*\.eml$/),
  ]);
  for (const { subject, html, text, attachments } of [mail, draft]) {
    expect(subject).toBe('For Doe, <i>Jo</i> <x@evil.example> Bcc: y@evil.example');
    expect(html).toMatch(
      /<b>Doe, &#60;i&#62;Jo.*>a&#60;b<\/th>.*>&#60;script&#62;&#38;<\/td><td [^>]*right">0\.10<.*and 2 more rows\./s,
    );
    expect(text).toMatch(/^Dear Doe, <i>Jo<\/i>.*\na<b {8}amount\n<script>& {4}0\.10\n/s);
    expect(attachments.map(({ filename, content }) => [filename, String(content)])).toEqual([
      ['売上.csv', 'a\n1\n'],
      ['a, b.txt', 'text'],
    ]);
  }
  expect([plain.text.trim(), plain.html, plain.from.value]).toEqual([
    '1 < 2\njo@example.com',
    expect.stringContaining('1 &#60; 2<br>'),
    [{ name: 'Reports', address: 'r@example.com' }],
  ]);
});

test('a server elsewhere must prove itself before it is told the password, and each refusal is named', async () => {
  const desk = new Desk();
  const { key, cert } = certificateIn(desk.folder);
  const secure = await mailServer({ key: readFileSync(key), cert: readFileSync(cert) }, '127.0.0.2');
  const open = await mailServer({ disabledCommands: ['STARTTLS'] }, '127.0.0.2');
  open.refused.push('gone@example.com');
  const urls = {
    unknown: secure.url,
    trusted: `${secure.url}?ssl_ca=server.crt`,
    open: open.url,
    wrong: `${open.url.replace(MAIL_PASSWORD, 'n0t-the-0ne')}?ssl=off`,
  };
  desk.env = { ...urls, MAIL: `${open.url}?ssl=off` };
  await desk.book({
    Steps: goingOn([
      ...Object.keys(urls).map((name) =>
        email(name, 'ana@example.com', '', { 'details.connection': `{!env.${name}}` }),
      ),
      email('nobody', 'gone@example.com'),
      email('partly', 'gone@example.com, ana@example.com'),
      sql('bad', "select 'ana at example' as address"),
      email('invalid', '${step_bad.address}'),
      email('missing', 'ana@example.com', 'attach: report.xlsx'),
    ]),
  });
  const ended = await desk.run();
  expect(errorsOf(ended)).toEqual({
    unknown: expect.stringContaining('its certificate cannot be verified'),
    open: expect.stringContaining('it offers no encryption'),
    wrong: expect.stringMatching(/: \*{8} is wrong\. \(code 535\)$/),
    nobody: expect.stringMatching(/no such user\. \(code 550\)$/),
    invalid: expect.stringMatching(/^"ana at example" is not an e-mail address/),
    missing: expect.stringMatching(/^there is no file report.xlsx/),
  });
  expect(logsOf(ended).partly[0]).toContain('but not for gone@example.com');
  expect([secure, open].map(({ mails }) => mails.map((mail) => mail.secure))).toEqual([[true], [false]]);
});

test('a mail that the server took without answering is in doubt, and is not sent again unasked', async () => {
  const { url, mails, dropped } = await mailServer();
  dropped.push('2@example.com');
  const desk = await deskWith([
    sql('people', 'from range(1, 4)'),
    forEach('each', 'people'),
    email('send', '{!row.range}@example.com', '', { inside: 'each', retries: 2 }),
  ]);
  desk.env.MAIL = url;
  expect((await desk.run()).steps.send.error).toContain('It may have happened all the same');
  expect((await desk.run('--resume')).problems[0]).toContain('in the step "send" (round 2), which may or may not');
  await desk.succeed('--resume', '--in-doubt', 'skip');
  expect(mails.flatMap(({ recipients }) => recipients)).toEqual([1, 2, 3].map((n) => `${n}@example.com`));
});

test("a value in a link's query is encoded, and a server without smtp:// is not taken for a folder", async () => {
  const code = '<a href="https://example.com/?q=${step_x.q}">${step_x.q}</a>';
  const draft = (connection) => email('draft', 'bo@example.com', '', { code, 'details.connection': connection });
  const desk = await deskWith([sql('x', "select 'R&D #1' as q"), draft('drafts')]);
  await desk.succeed();
  const { html } = await simpleParser(desk.bytes(`drafts/${readdirSync(desk.path('drafts'))[0]}`));
  expect(html).toContain('?q=R%26D%20%231">R&#38;D #1</a>');
  await desk.book({ Steps: [sql('x', "select 'a' as q"), draft('127.0.0.1:25')] });
  expect((await desk.run()).problems).toEqual([expect.stringContaining('Give smtp://user:password@host:587')]);
});
