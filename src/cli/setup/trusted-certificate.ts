import { existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { discard } from '../../files/folders';
import { patiently } from '../../files/held';
import { Fault } from '../../model/problems';
import { type Authority, certificateFolder, inspectCertificate, makeCertificate, readAuthority } from './certificate';
import type { TrustStore } from './platform';
import { MissingProgram } from './system-program';

/** A new certificate waits here until it is trusted, so that a refusal leaves the old one working. */
const draftHome = (home: string): string => join(home, 'certificate-draft');

export const howToTrustByHand = ({ file }: Authority): string =>
  `Import ${file} as an authority in your browser's certificate settings.${
    process.platform === 'linux' ? ' Or add certutil (libnss3-tools or nss-tools), then run: run-workbook install' : ''
  }`;

function trust(store: TrustStore, authority: Authority): 'trusted' | 'left to the user' {
  try {
    if (!store.trusts(authority)) {
      console.log(`Adding "${authority.name}" to ${store.name}. Agree if you are asked.`);
      store.add(authority);
    }
    return 'trusted';
  } catch (error) {
    if (error instanceof MissingProgram) return 'left to the user';
    throw error;
  }
}

function distrust(store: TrustStore, home: string): void {
  const authority = readAuthority(home);
  if (!authority) return;
  try {
    store.remove(authority);
  } catch (error) {
    if (!(error instanceof MissingProgram)) throw error;
    console.log(`If you imported "${authority.name}" into a browser yourself, remove it there.`);
  }
}

/** An install that was cut short may have left a draft that is already trusted. */
function discardDraft(store: TrustStore, home: string): void {
  distrust(store, draftHome(home));
  rmSync(draftHome(home), { recursive: true, force: true });
}

function soundCertificate(home: string) {
  const state = inspectCertificate(home);
  if (state.flaw !== undefined) throw new Error(`the new certificate is unfit: ${state.flaw}`);
  return state;
}

async function replaceCertificate(store: TrustStore, home: string): Promise<void> {
  const draft = draftHome(home);
  try {
    await makeCertificate(draft);
    trust(store, soundCertificate(draft).authority);
  } catch (error) {
    discardDraft(store, home);
    throw error;
  }
  try {
    distrust(store, home);
  } catch (error) {
    // Its key is about to be deleted, so the old authority is only clutter.
    if (!(error instanceof Fault)) throw error;
    console.log(`The old authority, "${readAuthority(home)?.name}", stays in ${store.name}. Delete it there.`);
  }
  await patiently(() => {
    rmSync(certificateFolder(home), { recursive: true, force: true });
    renameSync(certificateFolder(draft), certificateFolder(home));
  });
  discard(draft);
}

/** Leaves a sound certificate in place, trusted where that can be done. Says whether it is a new one. */
export async function installCertificate(store: TrustStore, home: string): Promise<{ isNew: boolean }> {
  discardDraft(store, home);
  const before = inspectCertificate(home);
  const isNew = before.flaw !== undefined || before.isNearEnd;
  if (isNew) await replaceCertificate(store, home);
  const { authority, lastDay } = soundCertificate(home);
  const outcome = trust(store, authority);
  const validity = `The certificate for https://localhost is valid until ${lastDay}`;
  console.log(
    outcome === 'trusted'
      ? `${validity}, and trusted.`
      : `${validity}, but not yet trusted. ${howToTrustByHand(authority)}`,
  );
  return { isNew };
}

/** Says whether there was one. The files go last, since they name what to take out of the store. */
export function removeCertificate(store: TrustStore, home: string): boolean {
  discardDraft(store, home);
  if (!existsSync(certificateFolder(home))) return false;
  distrust(store, home);
  rmSync(certificateFolder(home), { recursive: true });
  return true;
}
