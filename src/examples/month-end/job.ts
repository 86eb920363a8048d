import type { MakeExample } from '../example';
import { branchFiles } from './branch-files';
import { makeBranches } from './figures';
import { ACCOUNT_LINES, budgetSheet, REPORT, SUMMARY } from './sheets';

const LINES = "('Sales', 'Goods', 'Staff', 'Overheads')";

const ENTRIES = `select parse_filename(path) as file,
  try_cast(regexp_extract(file, '^\\d+') as int) as Code,
  Account, Amount
from \${step_stacked}`;

const ONE_FILE_EACH = `select Code, Branch,
  case when Branch is null then 'not in the budget'
       when count(file) = 0 then 'no figures'
       when count(file) > 1 then 'more than one file'
  end as problem,
  string_agg(file, ' and ' order by file) as files
from \${step_budget}
full join (select distinct Code, file from \${step_entries})
  using (Code)
group by Code, Branch
having problem is not null
order by Code`;

const KNOWN_ACCOUNTS = `select file, Account as unknown_account, Amount
from \${step_entries}
anti join \${step_accounts} using (Account)`;

const BY_LINE = `pivot (
  select Code, Line, Amount
  from \${step_entries} join \${step_accounts} using (Account)
)
on Line in ${LINES}
using sum(Amount)`;

const AGAINST_BUDGET = `select Branch, Region, Sales, Goods, Staff, Overheads,
  list_sum([Sales, Goods, Staff, Overheads]) as Profit,
  Budget, Profit - Budget as Variance,
  Variance / nullif(abs(Budget), 0) as Percent
from \${step_by_line}
join \${step_budget} using (Code)
order by Variance, Branch`;

export const monthEnd: MakeExample = ({ file }) => {
  const branches = makeBranches();
  return {
    jobs: [{ job: 'close', description: "Stacks the branches' workbooks, checks them, and reports against budget." }],
    steps: [
      {
        job: 'close',
        step_name: 'stacked',
        step: 'read_file',
        'details.from': '${folder}/*.xlsx',
        details: 'file_column: path\ntypes: Amount decimal',
        description: 'Every workbook in the folder, without its titles and its Total row. Columns are matched by name.',
      },
      { step_name: 'budget', step: 'read_sheet', 'details.from': 'Budget' },
      { step_name: 'accounts', step: 'read_sheet', 'details.from': 'Accounts' },
      {
        step_name: 'entries',
        step: 'sql',
        'details.code': ENTRIES,
        description: "A file's name starts with its branch's code.",
      },
      {
        step_name: 'budget_is_sound',
        step: 'check',
        'details.from': '${step_budget}',
        details: 'not_null: Branch, Budget\nunique: Code',
      },
      {
        step_name: 'accounts_are_sound',
        step: 'check',
        'details.from': '${step_accounts}',
        'details.code': `Line in ${LINES}`,
        details: 'unique: Account',
      },
      {
        step_name: 'one_file_each',
        step: 'check',
        'details.code': ONE_FILE_EACH,
        description: 'Each branch of the budget sends one file, and no other does.',
      },
      {
        step_name: 'no_blanks',
        step: 'check',
        'details.from': '${step_entries}',
        details: 'not_null: Account, Amount',
      },
      { step_name: 'known_accounts', step: 'check', 'details.code': KNOWN_ACCOUNTS },
      {
        step_name: 'by_line',
        step: 'sql',
        'details.code': BY_LINE,
        description: 'A row for each branch, and a column for each line.',
      },
      { step_name: 'against_budget', step: 'sql', 'details.code': AGAINST_BUDGET },
      {
        step_name: 'report',
        step: 'write_sheet',
        'details.from': '${step_against_budget}',
        'details.to': 'Report',
        details: 'key: Branch',
        description:
          'The chart and the Summary follow the table. Add a column of comments, and each stays with its branch.',
      },
      {
        step_name: 'summary',
        step: 'read_sheet',
        'details.from': 'Summary',
        description: "The Summary's formulas, calculated on the new report. An email step could send these rows.",
      },
    ],
    variables: [
      {
        step_name: 'folder',
        'details.var_value': file('branches'),
        description: "Where this month's files are.",
      },
    ],
    sheets: {},
    files: {},
    titledSheets: [REPORT, SUMMARY, budgetSheet(branches), ACCOUNT_LINES],
    folder: { name: file('branches'), workbooks: branchFiles(branches) },
  };
};
