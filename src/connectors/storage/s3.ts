import { createReadStream, createWriteStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import {
  CopyObjectCommand,
  DeleteObjectCommand,
  GetObjectCommand,
  HeadObjectCommand,
  paginateListObjectsV2,
  S3Client,
  type S3ClientConfig,
  type S3ServiceException,
} from '@aws-sdk/client-s3';
import { fromIni } from '@aws-sdk/credential-provider-ini';
import { Upload } from '@aws-sdk/lib-storage';
import type { Dispatcher } from 'undici';
import { fileFault } from '../../files/errors';
import type { Connection } from '../../model/connection';
import { Fault } from '../../model/problems';
import type { Connections, Site } from '../connections';
import { lineFault, refusal, TRUST_PROCESS, Unanswered } from '../faults';
import { webAgent } from '../http/agent';
import { ChangedMeanwhile, type Storage, type Stored } from './storage';

// The library is bundled, so its notice about its own later versions is no concern of the user's.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = 'true';

const MOST_PARTS = 10_000;
const SMALLEST_PART = 8 << 20;

/** Only what the user has named: the library's own search would also ask the network who this computer is. */
function credentialsOf(connection: Connection, { environment, hide }: Site): S3ClientConfig['credentials'] {
  const { AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_SESSION_TOKEN, AWS_PROFILE } = environment;
  const [accessKeyId, secretAccessKey = '', sessionToken] =
    connection.access_key_id || connection.profile
      ? [connection.access_key_id, connection.secret_access_key, connection.session_token]
      : [AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_SESSION_TOKEN];
  for (const secret of [secretAccessKey, sessionToken]) hide(secret);
  return accessKeyId
    ? { accessKeyId, secretAccessKey, sessionToken }
    : fromIni({ profile: connection.profile ?? AWS_PROFILE });
}

interface Signed {
  method: string;
  protocol: string;
  hostname: string;
  port?: number;
  path: string;
  query?: Record<string, string>;
  headers: Record<string, string>;
  body?: Buffer;
}

/** Sends the library's requests the way that the http step does, so that one proxy setting serves both. */
const handlerOver = (agent: Dispatcher, signal: AbortSignal) => ({
  async handle({ method, protocol, hostname, port, path, query = {}, headers, body }: Signed) {
    const pairs = Object.entries(query).map((pair) => pair.map(encodeURIComponent).join('='));
    const origin = `${protocol}//${hostname}${port ? `:${port}` : ''}`;
    const target = pairs.length > 0 ? `${path}?${pairs.join('&')}` : path;
    return { response: await agent.request({ origin, path: target, method, headers, body, signal }) };
  },
});

const statusOf = (error: unknown) => (error as S3ServiceException).$metadata?.httpStatusCode;

/** The library repeats a request whose answer was lost. That one may have landed, whatever becomes of the later ones. */
const wasSentAgain = ({ $metadata }: Partial<S3ServiceException>): boolean => ($metadata?.attempts ?? 1) > 1;

export class S3 implements Storage {
  private readonly client: S3Client;
  private readonly Bucket: string;
  private readonly closing = new AbortController();

  constructor(
    connection: Connection,
    connections: Connections,
    private readonly label: string,
  ) {
    const { site } = connections;
    const { AWS_ENDPOINT_URL_S3, AWS_ENDPOINT_URL, AWS_REGION, AWS_DEFAULT_REGION } = site.environment;
    const endpoint = connection.endpoint ?? (AWS_ENDPOINT_URL_S3 || AWS_ENDPOINT_URL || undefined);
    this.Bucket = connection.database ?? '';
    this.client = new S3Client({
      endpoint: endpoint?.replace(/^(?!https?:\/\/)/i, 'https://'),
      forcePathStyle: endpoint !== undefined,
      region: connection.region ?? (AWS_REGION || AWS_DEFAULT_REGION || 'us-east-1'),
      credentials: credentialsOf(connection, site),
      requestHandler: handlerOver(webAgent(connections), this.closing.signal),
      followRegionRedirects: true,
      defaultsMode: 'standard',
      expectContinueHeader: false,
      // Other makers' servers do not know the newer checksums.
      requestChecksumCalculation: 'WHEN_REQUIRED',
      responseChecksumValidation: 'WHEN_REQUIRED',
    });
  }

  async open(): Promise<void> {}

  async reset(): Promise<void> {}

  async close(): Promise<void> {
    this.closing.abort();
  }

  list(Prefix: string, depth: number): Promise<Stored[]> {
    return this.asking(async () => {
      const { client, Bucket } = this;
      const found: Stored[] = [];
      for await (const page of paginateListObjectsV2(
        { client },
        { Bucket, Prefix, Delimiter: depth === 0 ? '/' : undefined },
      ))
        for (const { Key = '', ETag = '' } of page.Contents ?? [])
          if (!Key.endsWith('/')) found.push({ key: Key, version: ETag });
      return found;
    });
  }

  /** An answer to HEAD has no text, so a refusal is asked for again by a request whose answer has. */
  async find(key: string): Promise<Stored | undefined> {
    if (key === '' || key.endsWith('/')) return { key, version: '', isFolder: true };
    const object = { Bucket: this.Bucket, Key: key };
    const head = () => this.client.send(new HeadObjectCommand(object));
    const get = () => this.client.send(new GetObjectCommand({ ...object, Range: 'bytes=0-0' }));
    return this.asking(async () => {
      const found = await head()
        .catch((error) => (statusOf(error) ? get() : Promise.reject(error)))
        .catch((error) => (error.name === 'NoSuchKey' ? undefined : Promise.reject(error)));
      return found && { key, version: found.ETag ?? '' };
    });
  }

  download({ key, version }: Stored, path: string): Promise<void> {
    return this.asking(async () => {
      const { Body } = await this.client.send(
        new GetObjectCommand({ Bucket: this.Bucket, Key: key, IfMatch: version }),
      );
      await pipeline(Body as Readable, createWriteStream(path));
    });
  }

  upload(path: string, key: string, over?: string | null): Promise<void> {
    return this.asking(async () => {
      const condition = over === null ? { IfNoneMatch: '*' } : { IfMatch: over };
      const partSize = Math.max(SMALLEST_PART, Math.ceil((await stat(path)).size / MOST_PARTS));
      const params = { Bucket: this.Bucket, Key: key, Body: createReadStream(path), ...condition };
      await new Upload({ client: this.client, params, partSize }).done().catch((error) => {
        throw over !== undefined && wasSentAgain(error)
          ? new Unanswered(`${this.label} did not confirm the write, and it failed when it was sent again.`)
          : error;
      });
    });
  }

  rename(file: Stored, key: string): Promise<boolean> {
    return this.asking(async () => {
      const { Bucket } = this;
      const CopySource = `${Bucket}/${file.key}`.split('/').map(encodeURIComponent).join('/');
      const copy = new CopyObjectCommand({
        Bucket,
        Key: key,
        CopySource,
        CopySourceIfMatch: file.version,
        IfNoneMatch: '*',
      });
      // One request copies at most 5 GB.
      const isCopied = await this.client
        .send(copy)
        .then(Boolean, (error) => error.name !== 'InvalidRequest' && Promise.reject(error));
      if (isCopied) await this.remove(file);
      return isCopied;
    });
  }

  async remove({ key }: Stored): Promise<void> {
    await this.asking(() => this.client.send(new DeleteObjectCommand({ Bucket: this.Bucket, Key: key })));
  }

  private async asking<T>(request: () => Promise<T>): Promise<T> {
    try {
      return await request();
    } catch (error) {
      const { name, message, path } = error as Error & { path?: string };
      if (error instanceof Fault || path) throw fileFault(error, 'write', 'a temporary file');
      if (name === 'CredentialsProviderError')
        throw new Fault(
          `there are no keys for ${this.label}. Put AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY in .env, or name a profile. (${message})`,
        );
      const status = statusOf(error);
      if (status === 412 || status === 409) throw new ChangedMeanwhile();
      throw status ? refusal(this.label, message, name) : lineFault(error, this.label, TRUST_PROCESS);
    }
  }
}
