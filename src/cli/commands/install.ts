import { Fault } from '../../model/problems';
import { companionPort, parsePort, portFile, USUAL_PORT } from '../../server/address';
import { homeFolder } from '../../store/home';
import { EXIT, type Outcome } from '../outcome';
import { addLoginItem, loginState } from '../setup/login';
import { manifestFile, userManifest } from '../setup/manifest';
import { textIfPresent, writePrivately } from '../setup/private-files';
import { thisPlatform } from '../setup/this-platform';
import { installCertificate } from '../setup/trusted-certificate';

function choosePort(home: string, wanted: string | undefined): number {
  if (wanted === undefined) return companionPort(home);
  const port = parsePort(wanted);
  if (port === undefined) throw new Fault(`--port must be a whole number from 1 to 65535, as in ${USUAL_PORT}.`);
  return port;
}

export async function install(options: { port?: string; atLogin?: boolean }): Promise<Outcome> {
  const home = homeFolder();
  const port = choosePort(home, options.port);
  const { trustStore, catalog, login } = thisPlatform();
  const file = manifestFile(home);
  const [before, manifest] = [textIfPresent(file), userManifest(home, port)];

  const certificate = await installCertificate(trustStore, home);
  writePrivately(file, manifest);
  writePrivately(portFile(home), `${port}\n`);
  console.log(`Wrote ${file} for port ${port}. It holds your token, so do not share it.`);
  if (catalog) {
    catalog.add(file);
    console.log(`Registered the add-in in ${catalog.name}.`);
  } else if (process.platform === 'darwin')
    console.log('Excel for Mac was not found. If you have it, open it once and run this command again.');

  const isChanged = before !== undefined && before !== manifest;
  if (isChanged) console.log('The manifest has changed. If Excel keeps using the old one, clear the Office cache.');
  const isAtLogin = options.atLogin || loginState(login, home) !== 'none';
  if (isAtLogin) {
    addLoginItem(login, home);
    console.log(
      `Started the companion with ${login.name}, which starts it at each login.${login.log ? ` Its log: ${login.log}` : ''}`,
    );
  }
  const restart = isChanged || certificate.isNew ? ' (restart it if it is running)' : '';
  console.log(
    isAtLogin
      ? "\nNext:\n  1. Give it a workbook's schedules, in the pane or with: run-workbook serve FILE"
      : `\nNext:\n  1. Start the companion${restart}: run-workbook serve\n     To have it start at each login instead: run-workbook install --at-login`,
  );
  console.log(
    catalog
      ? '  2. Restart Excel, and choose Home > Add-ins > Run Workbook.'
      : '  2. In Excel on the web, choose Home > Add-ins > More Settings > Upload My Add-in, and pick that manifest.\n' +
          '  3. Choose Home > Jobs. If the browser asks for access to your local network, allow it.',
  );
  console.log('If the pane does not open: run-workbook doctor');
  return { exit: EXIT.success };
}
