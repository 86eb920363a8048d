import { chmodSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { EsbuildPlugin } from 'esbuild-loader';
import webpack from 'webpack';
import { licences } from './assets/licences.js';

const dist = join(import.meta.dirname, 'dist');

// cron-parser would bring Luxon's other build along, as a second copy.
const alias = { luxon$: createRequire(import.meta.url).resolve('luxon') };

const cache = { type: 'filesystem', buildDependencies: { config: [import.meta.filename] } };

/** The drivers work without these, and look for them inside a try. */
const OPTIONAL =
  /\.node$|^(pg-native|cpu-features|kerberos|snappy|socks|gcp-metadata|mongodb-client-encryption|@mongodb-js\/zstd|@aws-sdk\/credential-providers)$/;

const cli = {
  name: 'cli',
  cache,
  mode: 'production',
  target: 'node26',
  entry: {
    'run-workbook': './src/cli/main.ts',
    sandbox: './src/sandbox/worker.ts',
    formulas: './src/xlsx/calculate/worker.ts',
    sqlite: './src/connectors/sql/sqlite-host.ts',
  },
  output: { path: dist, filename: '[name].cjs', chunkFilename: 'chunk-[name].cjs', clean: { keep: /^pane/ } },
  resolve: { extensions: ['.ts', '.js'], alias },
  module: {
    rules: [
      { test: /\.ts$/, loader: 'esbuild-loader', options: { target: 'node26' } },
      { test: /\.(csv|xml)$/, type: 'asset/source' },
    ],
  },
  // One bundle starts in half the time of the same packages on disk. Only native code stays outside it.
  externals: { '@duckdb/node-bindings': 'commonjs @duckdb/node-bindings' },
  // Less text is parsed sooner. Names stay, for stack traces.
  optimization: { minimizer: [new EsbuildPlugin({ target: 'node26', minifyWhitespace: true, minifySyntax: true })] },
  plugins: [
    licences,
    new webpack.IgnorePlugin({ resourceRegExp: OPTIONAL }),
    new webpack.BannerPlugin({ banner: '#!/usr/bin/env node', raw: true, entryOnly: true }),
    (compiler) => compiler.hooks.afterEmit.tap('executable', () => chmodSync(join(dist, 'run-workbook.cjs'), 0o755)),
  ],
  stats: 'errors-warnings',
};

const pane = {
  name: 'pane',
  cache,
  mode: 'production',
  target: ['web', 'es2022'],
  entry: { pane: './src/taskpane/main.tsx', icons: [16, 32, 64, 80].map((size) => `./assets/icons/icon-${size}.png`) },
  output: { path: join(dist, 'pane'), publicPath: '/', assetModuleFilename: 'icons/[base]', clean: true },
  resolve: { extensions: ['.tsx', '.ts', '.js'], alias },
  module: {
    rules: [
      { test: /\.tsx?$/, loader: 'esbuild-loader', options: { target: 'es2022', jsx: 'automatic' } },
      { test: /\.(css|csv)$/, type: 'asset/source' },
      { test: /\.png$/, type: 'asset/resource' },
    ],
  },
  optimization: { minimizer: [new EsbuildPlugin({ target: 'es2022' })] },
  plugins: [licences],
  performance: false,
  stats: 'errors-warnings',
};

export default [cli, pane];
