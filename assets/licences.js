// A webpack plugin. The bundles hold other packages' code, whose licences ask that their notices go with it.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const packageFolder = (file) => /^.*node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/.exec(file ?? '')?.[0] ?? [];

function noticeOf(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const files = readdirSync(folder, { withFileTypes: true }).filter(
    (entry) => entry.isFile() && /^(licen[cs]e|notice)/i.test(entry.name),
  );
  const texts = files.map((file) => readFileSync(join(folder, file.name), 'utf8').trim());
  return [`${name} ${version} (${license ?? 'see below'})`, ...texts].join('\n\n');
}

export function licences(compiler) {
  compiler.hooks.thisCompilation.tap('licences', (compilation) => {
    compilation.hooks.finishModules.tap('licences', (modules) => {
      const folders = new Set([...modules].flatMap(({ resource }) => packageFolder(resource)));
      const notices = [...new Set([...folders].map(noticeOf))].sort();
      compilation.emitAsset(
        'licences.txt',
        new compiler.webpack.sources.RawSource(notices.join(`\n\n${'-'.repeat(80)}\n\n`)),
      );
    });
  });
}
