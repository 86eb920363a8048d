import { existsSync, rmSync } from 'node:fs';
import { portFile } from '../../server/address';
import { homeFolder } from '../../store/home';
import { EXIT, type Outcome } from '../outcome';
import { removeLoginItem } from '../setup/login';
import { manifestFile } from '../setup/manifest';
import { thisPlatform } from '../setup/this-platform';
import { removeCertificate } from '../setup/trusted-certificate';

export function uninstall(): Outcome {
  const home = homeFolder();
  const { trustStore, catalog, login } = thisPlatform();

  const wasAtLogin = removeLoginItem(login);
  if (wasAtLogin)
    console.log('Stopped the companion, which no longer starts at login. Until it is started, it runs no schedules.');
  const wasRegistered = catalog?.remove();
  if (wasRegistered) console.log(`Removed the add-in from ${catalog?.name}.`);
  const files = [manifestFile(home), portFile(home)].filter(existsSync);
  for (const file of files) rmSync(file);
  if (files.length > 0) console.log('Removed the manifest.');
  const hadCertificate = removeCertificate(trustStore, home);
  if (hadCertificate) console.log('Removed the certificate.');

  if (wasAtLogin || wasRegistered || files.length > 0 || hadCertificate) {
    console.log(`History, kept values and the token stay in ${home}.`);
    console.log("If Excel still shows the button, clear the Office cache; on the web, the browser's cache.");
  } else console.log('The add-in is not installed, so nothing was changed.');
  return { exit: EXIT.success };
}
