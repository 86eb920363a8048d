import { promisify } from 'node:util';
import webpack from 'webpack';
import config from '../../webpack.config.js';

/** The tests drive the built command, so it is built first. */
export default async function build() {
  const stats = await promisify(webpack)(config);
  if (stats.hasErrors()) throw new Error(stats.toString('errors-only'));
}
