import type { MakeExample } from './example';

/** Stands for the system that takes the orders, so that the example needs no server. */
const TRADE = `create table if not exists orders (
  id integer primary key, customer text, amount decimal(10,2), status text, updated_at datetime
);
update orders set status = 'shipped', updated_at = datetime((select max(updated_at) from orders), '+1 hour')
where id = (select min(id) from orders where status = 'open');
insert into orders (customer, amount, status, updated_at)
select column1, column2, 'open', datetime(coalesce((select max(updated_at) from orders), '2026-12-01 08:00'), '+1 hour')
from (values ('Alder & Sons', 120.50), ('Birch Ltd', 80), ('Cedar Café', 42.25))`;

const CHANGED = `select id, customer, amount, status, updated_at
from orders
where updated_at > \${watermark}
order by id`;

export const database: MakeExample = ({ file, output }) => ({
  jobs: [
    {
      job: 'orders',
      description: 'Keeps a sheet in step with a database. Run it again, and only changes are fetched.',
    },
  ],
  steps: [
    {
      job: 'orders',
      step_name: 'trade',
      step: 'sql',
      'details.code': TRADE,
      'details.connection': '{!global.shop}',
      description: 'Plays the shop: ships one order and takes three. Remove this row once shop is a database of yours.',
    },
    { step_name: 'changed', step: 'sql', 'details.code': CHANGED, 'details.connection': '{!global.shop}' },
    {
      step_name: 'sheet',
      step: 'write_sheet',
      'details.from': '${step_changed}',
      'details.to': output('Orders'),
      details: 'mode: upsert\nkey: id',
      description: 'Add a column of your own to the table, and your notes stay with their orders.',
    },
    { step_name: 'watermark', step: 'set_variable', 'details.code': 'select max(updated_at) from ${step_sheet}' },
  ],
  variables: [
    {
      step_name: 'shop',
      variable_scope: 'global',
      'details.var_value': `sqlite:${file('shop.db')}`,
      description:
        'For a server, write {!env.DB_URL} here, and DB_URL=postgres://… in a file .env beside the workbook.',
    },
    { step_name: 'watermark', 'details.var_value': '2000-01-01 00:00', type: 'date', keep: 'success' },
  ],
  sheets: {},
  files: {},
});
