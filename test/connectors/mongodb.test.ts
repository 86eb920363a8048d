import { Decimal128, Long, MongoClient, ObjectId } from 'mongodb';
import { expect, onTestFinished, test } from 'vitest';
import { blockOf, deskWith, sql, statuses, step, variable } from '../support/desk';
import { errorsOf, goingOn } from '../support/steps';
import { mongoStandIn } from './support/mongo';
import { answers, findProgram, freePort, serverFor } from './support/servers';
import { saved } from './support/sql-suite';

const mongodb = (name, code, more = {}) =>
  step(name, 'mongodb', { code, 'details.connection': '{!env.DB_URL}', ...more });

const ORDER = {
  _id: new ObjectId('507f1f77bcf86cd799439011'),
  total: Decimal128.fromString('1909198862420847982.10'),
  at: new Date('2027-01-04T09:30:00.123Z'),
  serial: Long.fromString('9007199254740993'),
  lines: [{ price: Decimal128.fromString('0.10') }],
};
const ORDER_JSON =
  '{"_id":"507f1f77bcf86cd799439011","total":1909198862420847982.10,"at":"2027-01-04T18:30:00.123+09:00","serial":9007199254740993,"lines":[{"price":0.10}]}';
const ROW = {
  day: new Date('2027-01-04T00:00Z'),
  local: new Date('2027-01-04T00:30Z'),
  price: Decimal128.fromString('19.9'),
  zip: '00123',
};

async function deskOn(url) {
  const desk = await deskWith({
    Steps: [
      mongodb(
        'streamed',
        "return db.collection('orders').find({ at: { $gte: ${since} }, note: { $ne: ${note} } }).sort({ at: -1 }).limit(5)",
      ),
      mongodb(
        'awaited',
        "return await db.collection('orders').aggregate([{ $match: { _id: new ObjectId('{!job.id}') } }]).toArray()",
      ),
      sql(
        'rows',
        "select date '2027-01-04' as day, timestamp '2027-01-04 09:30' as local, 19.90 as price, '00123' as zip",
      ),
      mongodb('copy', "db.collection('copies').insertMany([db.collection('orders').findOne(), ...${step_rows}])"),
      ...saved('streamed', 'awaited'),
    ],
    Variables: [
      variable('since', '2027-01-04 09:00', { type: 'date' }),
      variable('note', "' } }); //"),
      variable('id', String(ORDER._id)),
    ],
  });
  desk.env = { DB_URL: url, TZ: 'Asia/Tokyo' };
  expect(statuses((await desk.succeed('--dry-run')).run)).toMatchObject({ streamed: 'success', copy: 'skipped' });
  await desk.succeed();
  expect(['streamed', 'awaited'].map((name) => desk.text(`${name}.json`))).toEqual([
    `[\n${ORDER_JSON}\n]\n`,
    `[\n${ORDER_JSON}\n]\n`,
  ]);
}

const mongod = serverFor(async ({ folder, launch }) => {
  const port = await freePort();
  await launch(
    findProgram('mongod'),
    ['--dbpath', folder(), '--port', port, '--bind_ip', '127.0.0.1', '--nounixsocket'],
    answers(port),
  );
  return `mongodb://127.0.0.1:${port}/shop`;
});

test('on a real server, ids, decimals and dates are intact', async (context) => {
  if (!findProgram('mongod')) context.skip('needs mongod: micromamba create -n mongodb -c conda-forge mongodb');
  const client = new MongoClient(await mongod(), { promoteLongs: false });
  onTestFinished(() => client.close());
  await client.db().collection('orders').insertOne(ORDER);
  await deskOn(await mongod());
  expect(await client.db().collection('copies').find().toArray()).toMatchObject([ORDER, ROW]);
});

test('on the wire, ids, decimals and dates are intact', async () => {
  const batch = (name, documents, id = 0) => ({
    cursor: { id: Long.fromNumber(id), ns: 'shop.orders', [name]: documents },
  });
  const { url, sent } = await mongoStandIn({
    find: () => batch('firstBatch', [ORDER]),
    aggregate: () => batch('firstBatch', [], 7),
    getMore: () => batch('nextBatch', [ORDER]),
    insert: ({ documents }) => ({ n: documents.length }),
  });
  await deskOn(url);
  expect(sent('sort')[0]).toMatchObject({
    filter: { at: { $gte: new Date('2027-01-04T00:00Z') }, note: { $ne: "' } }); //" } },
    sort: { at: -1 },
    limit: 5,
  });
  expect([sent('pipeline')[0].pipeline, sent('insert')]).toMatchObject([
    [{ $match: { _id: ORDER._id } }],
    [{ documents: [ORDER, ROW] }],
  ]);
});

test('a refusal is named, a timeout ends the session on the server, and writes are not repeated unasked', async () => {
  const { url, sent } = await mongoStandIn({
    find: () => new Promise(() => {}),
    distinct: () => ({ ok: 0, errmsg: 'not authorized', code: 13, codeName: 'Unauthorized' }),
    delete: () => ({ n: 1 }),
  });
  const desk = await deskWith(
    goingOn([
      mongodb('slow', "return db.collection('a').findOne()", { timeout: '2s' }),
      mongodb('refused', "return db.collection('a').distinct('b')"),
      mongodb('hidden', "db.collection('a')['delete' + 'Many']({})"),
      mongodb('half', "db.collection('a').deleteOne({ id: undefined }); throw new Error('oops')", { retries: 1 }),
    ]),
  );
  desk.env.DB_URL = url;
  expect(errorsOf(await desk.run())).toEqual({
    slow: 'it took longer than its timeout of 2 s, and was stopped.',
    refused: expect.stringContaining('MongoDB: not authorized. (code Unauthorized)'),
    hidden: expect.stringContaining('calls deleteMany in a way that its code does not show'),
    half: expect.stringMatching(/oops\. It may have happened all the same/),
  });
  expect([sent('killSessions')[0].killSessions, sent('delete').map(({ deletes }) => deletes[0].q)]).toEqual([
    [sent('find')[0].lsid],
    [{ id: null }],
  ]);
});

test('a write that the other members have not confirmed is in doubt, and is not repeated', async () => {
  const writeConcernError = { code: 64, codeName: 'WriteConcernFailed', errmsg: 'waiting for replication timed out' };
  const { url, sent } = await mongoStandIn({ insert: () => ({ n: 1, writeConcernError }) });
  const desk = await deskWith([
    mongodb('add', "db.collection('a').insertOne({ n: 1 })", { retries: 1, retry_delay: '1ms' }),
  ]);
  desk.env.DB_URL = url;
  expect([errorsOf(await desk.run()), sent('insert').length]).toEqual([
    { add: expect.stringMatching(/waiting for replication timed out\..* It may have happened all the same/) },
    1,
  ]);
});

test('a timeout in the URL leaves the others as the connection has them', async () => {
  const { url } = await mongoStandIn({ distinct: () => new Promise(() => {}) });
  const desk = await deskWith({
    Steps: [
      mongodb('mute', "return db.collection('a').distinct('b')", {
        'details.connection': '{!global.db}',
        timeout: '20s',
      }),
    ],
    Variables: blockOf('db', { url: `${url}?wtimeoutMS=5000&retryReads=false`, idle_timeout: '1s' }),
  });
  expect(errorsOf(await desk.run()).mute).toMatch(/was lost: .*timed out/);
});
