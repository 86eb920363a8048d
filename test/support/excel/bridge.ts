import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { Page } from 'playwright-core';
import type { Options } from '.';

export const OFFICE_JS = 'https://appsforoffice.microsoft.com/lib/1/hosted/office.js';

const HOSTED = OFFICE_JS.replace(/office\.js$/, '');
const DIST = join(dirname(createRequire(import.meta.url).resolve('@microsoft/office-js/package.json')), 'dist');
const LOOPBACK = ['localhost', '127.0.0.1', '[::1]'];

/** Serves Microsoft's own office.js from its npm package, and lets nothing else leave the machine. */
export async function serveOfficeJs(page: Page): Promise<void> {
  await page.route(
    (url) => !LOOPBACK.includes(url.hostname),
    (route) => {
      const [url] = route.request().url().split('?');
      if (!url.startsWith(HOSTED)) return route.abort();
      return route.fulfill({ path: join(DIST, url.slice(HOSTED.length).toLowerCase()) }).catch(() => route.abort());
    },
  );
}

/** Runs in the page: what Excel for Windows puts there for office.js to call. */
export function defineExternal({ url, isDark, showsNotes }: Options): void {
  const page = window as unknown as Record<string, Record<string, unknown> & CallableFunction>;
  const wrapped = (items: unknown[]) => ({ toArray: () => items });
  const constants = {
    GetAppType: 1,
    GetSolutionRef: 'stand-in',
    GetAppVersionMajor: 16,
    GetAppVersionMinor: 1,
    GetAppUILocale: 'en-US',
    GetAppDataLocale: 'en-US',
    GetDocUrl: url,
    GetAppCapabilities: 0,
    GetActivationMode: 0,
    GetControlIntegrationLevel: 0,
    GetSolutionToken: '',
    GetHostFullVersion: '16.0.14326.20454',
    GetSupportedMatrix: JSON.stringify({ ExcelApi: showsNotes ? '1.18' : '1.14', DelayForCellEdit: '1.1' }),
    GetOfficeThemeInfo: JSON.stringify({ bodyBackgroundColor: isDark ? 0x262626 : 0xffffff }),
    GetSettings: { Read() {}, Write() {} },
  };
  // The office.js on npm is older than notes, so they borrow the class of comments.
  const notes = {
    configurable: true,
    get() {
      return page.OfficeExtension.BatchApiHelper.createPropertyObject(
        page.Excel.CommentCollection,
        this,
        'Notes',
        true,
        4,
      );
    },
  };
  const context = {
    ...Object.fromEntries(Object.entries(constants).map(([name, value]) => [name, () => value])),
    Execute(id: number, parameters, callback) {
      if (page.OfficeExtension) Object.assign(page.OfficeExtension.CommonUtility, { _doApiNotSupportedCheck: true });
      if (showsNotes && page.Excel) Object.defineProperty(page.Excel.Worksheet.prototype, 'notes', notes);
      page.standInExecute(id, parameters?.[0]?.[4], parameters?.[0]?.[6]).then((reply) => callback(wrapped(reply)));
    },
    RegisterEvent(id: number, _target, handler, callback) {
      if (id === 33) Object.assign(page, { standInRaise: (entries) => handler(id, wrapped(entries)) });
      callback(wrapped([0]));
    },
    UnregisterEvent: (_id, _target, callback) => callback(wrapped([0])),
  };
  const external = {
    ...context,
    GetHostInfo: () => 'Excel$Win32$16.01$en-US$$$disableLogging$0',
    GetLoggingAllowed: () => false,
    GetContext: () => context,
  };
  Object.defineProperty(window, 'external', { value: external });
}
