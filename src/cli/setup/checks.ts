import { existsSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import product from '../../../package.json';
import { codeOf } from '../../files/errors';
import { messageOf } from '../../model/problems';
import { companionPort } from '../../server/address';
import { userToken } from '../../store/token';
import { askCompanion } from './ask-companion';
import { inspectCertificate } from './certificate';
import { loginState } from './login';
import { manifestFile, userManifest } from './manifest';
import { textIfPresent } from './private-files';
import { MissingProgram } from './system-program';
import { thisPlatform } from './this-platform';
import { howToTrustByHand } from './trusted-certificate';

export interface Finding {
  /** `unknown` is for what cannot be seen from here, or not until an earlier fault is mended. */
  status: 'ok' | 'fault' | 'unknown';
  message: string;
  remedy?: string;
}

const ok = (message: string): Finding => ({ status: 'ok', message });
const fault = (message: string, remedy: string): Finding => ({ status: 'fault', message, remedy });
const unknown = (message: string, remedy?: string): Finding => ({ status: 'unknown', message, remedy });

const INSTALL = 'Run: run-workbook install';
const RESTART = 'Stop run-workbook serve and start it again.';
const NEEDS_CERTIFICATE = unknown('not checked without a sound certificate');

function nodeVersion(): Finding {
  const [least, own] = [product.engines.node.replace('>=', ''), process.versions.node];
  return own.localeCompare(least, 'en', { numeric: true }) >= 0
    ? ok(own)
    : fault(`${own} is too old`, `Install Node ${least} or later.`);
}

async function duckDb(): Promise<Finding> {
  try {
    await import('@duckdb/node-bindings');
    return ok('loads');
  } catch (error) {
    return fault(
      `does not load: ${messageOf(error).split('\n')[0]}`,
      'Install the run-workbook package again on this computer, with this Node and without --omit=optional.',
    );
  }
}

function dataFolder(home: string): Finding {
  try {
    mkdirSync(home, { recursive: true, mode: 0o700 });
    rmSync(mkdtempSync(join(home, 'doctor-')), { recursive: true });
    return ok(home);
  } catch (error) {
    return fault(
      `cannot write in ${home} (${codeOf(error)})`,
      'Check its permissions and free space, or set RUN_WORKBOOK_HOME to another folder.',
    );
  }
}

function certificate(home: string): Finding {
  const state = inspectCertificate(home);
  if (state.flaw !== undefined) return fault(state.flaw, INSTALL);
  if (state.isNearEnd) return fault(`it expires soon, on ${state.lastDay}`, INSTALL);
  return ok(`valid until ${state.lastDay}`);
}

function trust(home: string): Finding {
  const state = inspectCertificate(home);
  if (state.flaw !== undefined) return NEEDS_CERTIFICATE;
  const { trustStore } = thisPlatform();
  try {
    return trustStore.trusts(state.authority)
      ? ok(`in ${trustStore.name}`)
      : fault(`"${state.authority.name}" is not trusted in ${trustStore.name}`, INSTALL);
  } catch (error) {
    if (error instanceof MissingProgram)
      return unknown(`cannot look in ${trustStore.name}`, howToTrustByHand(state.authority));
    throw error;
  }
}

function manifest(home: string): Finding {
  const text = textIfPresent(manifestFile(home));
  if (text === undefined) return fault('there is none', INSTALL);
  const port = companionPort(home);
  if (text === userManifest(home, port)) return ok(manifestFile(home));
  const remedy = `${INSTALL}, then restart Excel. On the web, upload the manifest again.`;
  if (!text.includes(`//localhost:${port}/`)) return fault(`it does not name port ${port}`, remedy);
  if (!text.includes(`?token=${userToken(home)}"`)) return fault('it does not carry the current token', remedy);
  return fault('it was edited, or is from another version', remedy);
}

function registration(home: string): Finding {
  const file = manifestFile(home);
  if (!existsSync(file)) return unknown('not checked without a manifest');
  const { catalog } = thisPlatform();
  if (!catalog) return unknown('no desktop Excel was found', `For Excel on the web, upload ${file}.`);
  return catalog.lists(file)
    ? ok(`in ${catalog.name}`)
    : fault(`this manifest is not in ${catalog.name}`, `${INSTALL}, then restart Excel.`);
}

async function companion(home: string): Promise<Finding> {
  const state = inspectCertificate(home);
  if (state.flaw !== undefined) return NEEDS_CERTIFICATE;
  const port = companionPort(home);
  const answer = await askCompanion(port, state.authority, userToken(home));
  const restartOrMove =
    'If it is run-workbook serve, restart it. If not, choose a free port: run-workbook install --port N';
  switch (answer.kind) {
    case 'companion':
      return answer.version === product.version
        ? ok(`version ${answer.version} at https://localhost:${port}`)
        : fault(`version ${answer.version} is running, and this is ${product.version}`, RESTART);
    case 'nobody':
      return fault(`nothing listens on port ${port}`, 'Run, and leave running: run-workbook serve');
    case 'token refused':
      return fault('it refuses the current token', RESTART);
    case 'plain':
      return fault(`the program on port ${port} does not speak HTTPS`, restartOrMove);
    case 'other certificate':
      return fault(`the program on port ${port} has another certificate`, restartOrMove);
    case 'silence':
      return fault(`the program on port ${port} does not answer`, restartOrMove);
    case 'other reply':
      return fault(`the program on port ${port} does not answer as run-workbook does`, restartOrMove);
  }
}

function atLogin(home: string): Finding {
  const { login } = thisPlatform();
  const state = loginState(login, home);
  if (state === 'outdated') return fault(`${login.file} starts another Node or run-workbook than this one`, INSTALL);
  return ok(
    state === 'current'
      ? `${login.name} starts the companion`
      : 'not asked for, so schedules run only while you run serve or due',
  );
}

/** The links between Excel and a run, each after those that it rests on. */
export const CHECKS: Record<string, (home: string) => Finding | Promise<Finding>> = {
  Node: nodeVersion,
  DuckDB: duckDb,
  'Data folder': dataFolder,
  Certificate: certificate,
  Trust: trust,
  Manifest: manifest,
  Registration: registration,
  'At login': atLogin,
  Companion: companion,
};
