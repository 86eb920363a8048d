import type { TitledSheet } from '../titled-sheet';
import { ACCOUNTS, type Branch, MONTH } from './figures';

const POUNDS = '#,##0_);\\(#,##0\\)';
const VARIANCE = '#,##0_);[Red]\\(#,##0\\)';
const PERCENT = '0.0%_);[Red]\\(0.0%\\)';

const BRANCH_COLUMNS = [
  { header: 'Branch', width: 14 },
  { header: 'Region', width: 12 },
];

/** The job fills its one blank row, whose formats all later rows take. */
export const REPORT: TitledSheet = {
  name: 'Report',
  titles: ['Month-end report', 'Profit by branch in pounds, furthest below budget first'],
  chart: { title: 'Profit over or under budget', categories: 'Branch', values: 'Variance' },
  columns: [
    ...BRANCH_COLUMNS,
    ...['Sales', 'Goods', 'Staff', 'Overheads', 'Profit', 'Budget'].map((header) => ({
      header,
      width: 14,
      format: POUNDS,
    })),
    { header: 'Variance', width: 14, format: VARIANCE },
    { header: 'Percent', width: 13, format: PERCENT },
  ],
  rows: [[]],
  isTable: true,
};

const ranked = (label: string, pick: 'MIN' | 'MAX') => [
  label,
  { formula: `${pick}(Report[Variance])` },
  { formula: `IFERROR(INDEX(Report[Branch],MATCH(${pick}(Report[Variance]),Report[Variance],0)),"")` },
];

export const SUMMARY: TitledSheet = {
  name: 'Summary',
  titles: ['Summary', 'Ordinary formulas over the table Report'],
  columns: [
    { header: 'Figure', width: 26 },
    { header: 'Value', width: 14, format: VARIANCE },
    { header: 'Branch', width: 16 },
  ],
  rows: [
    ['Total sales', { formula: 'ROUND(SUM(Report[Sales]),2)' }],
    ['Total profit', { formula: 'ROUND(SUM(Report[Profit]),2)' }],
    ['Budget', { formula: 'ROUND(SUM(Report[Budget]),2)' }],
    ['Variance', { formula: 'ROUND(SUM(Report[Variance]),2)' }],
    ['Branches below budget', { formula: 'COUNTIF(Report[Variance],"<0")' }],
    ranked('Worst variance', 'MIN'),
    ranked('Best variance', 'MAX'),
  ],
};

export const budgetSheet = (branches: Branch[]): TitledSheet => ({
  name: 'Budget',
  titles: ['Budget', `Profit in pounds, ${MONTH}`],
  columns: [{ header: 'Code', width: 10 }, ...BRANCH_COLUMNS, { header: 'Budget', width: 14, format: POUNDS }],
  rows: branches.map(({ code, name, region, budget }) => [code, name, region, budget]),
  isTable: true,
});

export const ACCOUNT_LINES: TitledSheet = {
  name: 'Accounts',
  titles: ['Accounts', 'Line is the column of the report that an account goes to'],
  columns: [
    { header: 'Account', width: 12 },
    { header: 'Name', width: 26 },
    { header: 'Line', width: 14 },
  ],
  rows: ACCOUNTS.map(({ account, name, line }) => [account, name, line]),
  isTable: true,
};
