import type { MakeExample } from './example';

const BY_MONTH = `select date_trunc('month', published_at)::date as month, count(*) as releases,
       arg_max(tag_name, published_at) as latest
from \${step_releases}
where not prerelease
group by all
order by month desc`;

export const api: MakeExample = ({ output }) => ({
  jobs: [{ job: 'releases', description: "Counts a project's releases by month, from GitHub's public API." }],
  steps: [
    {
      job: 'releases',
      step_name: 'releases',
      step: 'http',
      'details.from': '${api}/repos/${owner}/${project}/releases?per_page=100',
      details: 'next: link\nheaders: Accept: application/vnd.github+json',
      description: 'Follows the pages. To sign in, add the line auth: {!global.NAME}, with a block of variables.',
    },
    { step_name: 'found', step: 'check', 'details.from': '${step_releases}', details: 'min_rows: 1\nunique: id' },
    { step_name: 'months', step: 'sql', 'details.code': BY_MONTH, depends_on: 'found' },
    { step_name: 'report', step: 'write_sheet', 'details.from': '${step_months}', 'details.to': output('Releases') },
  ],
  variables: [
    { step_name: 'api', 'details.var_value': 'https://api.github.com' },
    { step_name: 'owner', 'details.var_value': 'duckdb' },
    { step_name: 'project', 'details.var_value': 'duckdb' },
  ],
  sheets: {},
  files: {},
});
