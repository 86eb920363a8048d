import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import {
  CreateBucketCommand,
  GetObjectCommand,
  ListObjectsV2Command,
  PutObjectCommand,
  S3Client,
} from '@aws-sdk/client-s3';
import S3rver from 's3rver';
import { Desk } from '../../support/desk';
import { answers, findProgram, freePort, needs, serverFor } from './servers';

let places = 0;

/** Each gives a test a desk that can reach `root`, an empty place of its own, and ways to look into that. */
export function storages() {
  const s3 = serverFor(async ({ folder, atEnd }) => {
    const server = new S3rver({
      directory: folder(),
      address: '127.0.0.1',
      port: 0,
      silent: true,
      vhostBuckets: false,
    });
    const endpoint = `http://127.0.0.1:${(await server.run()).port}`;
    const credentials = { accessKeyId: 'S3RVER', secretAccessKey: 'S3RVER' };
    const client = new S3Client({
      endpoint,
      credentials,
      region: 'us-east-1',
      forcePathStyle: true,
      requestChecksumCalculation: 'WHEN_REQUIRED',
    });
    atEnd(() => [client.destroy(), server.close()]);
    return { endpoint, client };
  });

  const sshd = serverFor(async ({ folder, launch }) => {
    const [root, port] = [folder(), await freePort()];
    for (const [name, passphrase] of [
      ['host', ''],
      ['user', 'open sesame'],
    ])
      execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-a', '1', '-N', passphrase, '-f', join(root, name)]);
    if (process.getuid() === 0) mkdirSync('/run/sshd', { recursive: true });
    const settings = {
      ListenAddress: `127.0.0.1:${port}`,
      HostKey: join(root, 'host'),
      AuthorizedKeysFile: join(root, 'user.pub'),
    };
    const all = {
      ...settings,
      StrictModes: 'no',
      PasswordAuthentication: 'no',
      PidFile: 'none',
      Subsystem: 'sftp internal-sftp',
    };
    await launch(
      findProgram('sshd'),
      ['-D', '-e', '-f', '/dev/null', ...Object.entries(all).map((pair) => `-o${pair.join('=')}`)],
      answers(port),
    );
    return { root, port, hostKey: readFileSync(join(root, 'host.pub'), 'utf8').trim() };
  });

  return {
    async s3() {
      const { endpoint, client } = await s3();
      const [desk, Bucket] = [new Desk(), `bucket${++places}`];
      await client.send(new CreateBucketCommand({ Bucket }));
      desk.env = { AWS_ACCESS_KEY_ID: 'S3RVER', AWS_SECRET_ACCESS_KEY: 'S3RVER', HOME: desk.root };
      return {
        ...{ desk, root: `s3://${Bucket}`, connection: { endpoint } },
        put: (Key, Body) => client.send(new PutObjectCommand({ Bucket, Key, Body })),
        get: async (Key) => buffer((await client.send(new GetObjectCommand({ Bucket, Key }))).Body),
        names: async () =>
          (await client.send(new ListObjectsV2Command({ Bucket }))).Contents.map(({ Key }) => Key).sort(),
      };
    },

    async sftp(context) {
      needs(context, 'sshd', 'apt install openssh-server');
      const { root, port, hostKey } = await sshd();
      const [desk, folder] = [new Desk(), join(root, `place${++places}`)];
      desk.env = { KEY_PASSPHRASE: 'open sesame', HOME: desk.root };
      return {
        ...{ desk, port, root: `sftp://${userInfo().username}@127.0.0.1:${port}${folder}` },
        connection: { key_file: join(root, 'user'), passphrase: '{!env.KEY_PASSPHRASE}', host_key: hostKey },
        put(name, content) {
          mkdirSync(dirname(join(folder, name)), { recursive: true });
          writeFileSync(join(folder, name), content);
        },
        get: (name) => readFileSync(join(folder, name)),
        names: () =>
          readdirSync(folder, { recursive: true })
            .filter((name) => statSync(join(folder, name)).isFile())
            .sort(),
      };
    },
  };
}
