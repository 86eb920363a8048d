import orders from '../../assets/examples/orders.csv?raw';
import type { MakeExample } from './example';

const MANAGERS = [
  { region: 'North', name: 'Ana', email: 'ana@example.com' },
  { region: 'South', name: 'Bo', email: 'bo@example.com' },
  { region: 'East', name: 'Chen', email: 'chen@example.com' },
  { region: 'West', name: 'Dara', email: 'dara@example.com' },
];

const MESSAGE = `Dear {!row.name},

Here are the totals for {!row.region}. The orders themselves are attached.`;

export const mailout: MakeExample = ({ file, sheet }) => {
  const workbook = `${file('reports')}/{!row.region}.xlsx`;
  return {
    jobs: [
      {
        job: 'mailout',
        description: 'Sends each manager their own orders. After a failure, --resume sends nobody a second mail.',
      },
    ],
    steps: [
      { job: 'mailout', step_name: 'orders', step: 'read_file', 'details.from': file('orders.csv') },
      { step_name: 'managers', step: 'read_sheet', 'details.from': sheet('Managers') },
      {
        step_name: 'is_sound',
        step: 'check',
        'details.from': '${step_managers}',
        details: 'not_null: region, email\nunique: region',
      },
      { step_name: 'each', step: 'for_each', 'details.from': '${step_managers}' },
      {
        step_name: 'own',
        step: 'sql',
        inside: 'each',
        'details.code': "from ${step_orders} where region = '{!row.region}'",
      },
      {
        step_name: 'totals',
        step: 'sql',
        inside: 'each',
        'details.code': 'select count(*) as orders, sum(amount) as sales from ${step_own}',
      },
      {
        step_name: 'workbook',
        step: 'write_file',
        inside: 'each',
        'details.from': '${step_own}',
        'details.to': workbook,
        details: 'if_empty: clear',
      },
      {
        step_name: 'send',
        step: 'email',
        inside: 'each',
        'details.from': '${step_totals}',
        'details.to': '{!row.name} <{!row.email}>',
        'details.code': MESSAGE,
        'details.connection': '${mail}',
        details: `subject: Orders in {!row.region}, {!system.TODAY}\nattach: ${workbook}`,
      },
    ],
    variables: [
      {
        step_name: 'mail',
        'details.var_value': file('drafts'),
        description:
          'A folder gets drafts. To send, write {!env.SMTP_URL} here, and SMTP_URL=smtp://… in a file .env beside the workbook.',
      },
    ],
    sheets: { [sheet('Managers')]: MANAGERS },
    files: { [file('orders.csv')]: orders },
  };
};
