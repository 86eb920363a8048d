import { createServer } from 'node:net';
import { BSON } from 'mongodb';
import { serving } from './web';

const [OP_REPLY, OP_QUERY, OP_MSG] = [1, 2004, 2013];

function commandIn(message) {
  const isQuery = message.readInt32LE(12) === OP_QUERY;
  const documentAt = (at) =>
    BSON.deserialize(message.subarray(at, at + message.readInt32LE(at)), { promoteLongs: false });
  if (isQuery) return { isQuery, command: documentAt(message.indexOf(0, 20) + 9) };
  const command = documentAt(21);
  // A write's documents may follow in a section of their own.
  const section = 21 + message.readInt32LE(21);
  if (section === message.length) return { isQuery, command };
  const first = message.indexOf(0, section + 5) + 1;
  const documents = [];
  for (let at = first; at < message.length; at += message.readInt32LE(at)) documents.push(documentAt(at));
  return { isQuery, command: { ...command, [message.toString('utf8', section + 5, first - 1)]: documents } };
}

function replyTo(message, isQuery, answer) {
  const head = Buffer.alloc(isQuery ? 36 : 21);
  const body = BSON.serialize({ ok: 1, ...answer });
  for (const [at, number] of [
    head.length + body.length,
    0,
    message.readInt32LE(4),
    isQuery ? OP_REPLY : OP_MSG,
  ].entries())
    head.writeInt32LE(number, at * 4);
  if (isQuery) head.writeInt32LE(1, 32);
  return Buffer.concat([head, body]);
}

/**
 * Not MongoDB, but its wire protocol: it notes each command that the real driver sends, and gives what `answers` has for it.
 * That shows what is sent, and what becomes of an answer, on a machine for which there is no mongod.
 */
export async function mongoStandIn(answers) {
  const commands = [];
  const hello = {
    isWritablePrimary: true,
    ismaster: true,
    minWireVersion: 0,
    maxWireVersion: 21,
    logicalSessionTimeoutMinutes: 30,
  };
  const server = createServer((socket) => {
    let held = Buffer.alloc(0);
    socket
      .on('error', () => {})
      .on('data', async (chunk) => {
        held = Buffer.concat([held, chunk]);
        if (held.length < 4 || held.length < held.readInt32LE(0)) return;
        const message = held;
        held = Buffer.alloc(0);
        const { isQuery, command } = commandIn(message);
        const [name] = Object.keys(command);
        commands.push(command);
        socket.write(
          replyTo(message, isQuery, /^(ismaster|hello)$/i.test(name) ? hello : await answers[name]?.(command)),
        );
      });
  });
  return {
    url: `mongodb://127.0.0.1:${await serving(server)}/shop`,
    sent: (name) => commands.filter((command) => name in command),
  };
}
