import type { TitledSheet } from '../titled-sheet';
import { type Branch, MONTH } from './figures';

const usualSheet = ({ name, entries }: Branch): TitledSheet => ({
  name: 'P&L',
  titles: [`${name} branch`, `Profit and loss, ${MONTH}`],
  columns: [
    { header: 'Account', width: 12 },
    { header: 'Description', width: 26 },
    { header: 'Amount', width: 16, format: '"£"#,##0.00_);\\("£"#,##0.00\\)' },
  ],
  rows: entries.map(({ account, name, amount }) => [account, name, amount]),
  total: 'Total',
});

const swapFirstTwo = <T>(items: T[]): T[] => [...items.slice(0, 2).reverse(), ...items.slice(2)];

/** What some branches do to the template. None of it needs a setting in the job. */
const HABITS: Record<string, (sheet: TitledSheet) => Partial<TitledSheet>> = {
  Hull: ({ titles }) => ({ titles: [...titles, 'Corrected after the stock count'] }),
  York: () => ({ name: 'Sheet1', total: 'Grand total' }),
  Derby: ({ columns }) => ({
    columns: columns.map((column) => ({ ...column, header: `${column.header.toUpperCase()} ` })),
  }),
  Lincoln: ({ columns, rows }) => ({ columns: swapFirstTwo(columns), rows: rows.map(swapFirstTwo) }),
  Oxford: ({ columns, rows }) => ({
    columns: [...columns, { header: 'Comment', width: 24 }],
    rows: rows.map((row) => [...row, row.includes('Repairs') ? 'New shop door' : null]),
  }),
  Reading: ({ rows }) => ({ rows: rows.map(([account, ...others]) => [String(account), ...others]) }),
  Bath: () => ({ footnote: 'Prepared by Sam Okafor' }),
  Truro: ({ rows }) => ({ rows: rows.filter((row) => !row.includes('Pensions')) }),
};

const NAME_ENDINGS: Record<string, string> = { Hull: ' v2', Cardiff: ' FINAL' };

/** Each branch's sheet, by the name of its file. */
export const branchFiles = (branches: Branch[]): Record<string, TitledSheet> =>
  Object.fromEntries(
    branches.map((branch) => {
      const { code, name } = branch;
      const sheet = usualSheet(branch);
      return [`${code} ${name}${NAME_ENDINGS[name] ?? ''}.xlsx`, { ...sheet, ...HABITS[name]?.(sheet) }];
    }),
  );
