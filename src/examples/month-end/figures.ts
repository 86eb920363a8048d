export const MONTH = 'December 2026';

const TOWNS = {
  North: 'Carlisle Durham Harrogate Hull Lancaster Leeds Newcastle York',
  Midlands: 'Coventry Derby Leicester Lincoln Nottingham Stafford Worcester',
  South: 'Brighton Cambridge Canterbury Guildford Norwich Oxford Reading Winchester',
  West: 'Bath Bristol Cardiff Exeter Plymouth Swansea Truro',
};

/** `share` is the usual amount for each pound of sales. Costs are negative. */
export const ACCOUNTS = [
  { account: 4000, name: 'Shop sales', line: 'Sales', share: 0.72 },
  { account: 4010, name: 'Online sales', line: 'Sales', share: 0.3 },
  { account: 4090, name: 'Refunds', line: 'Sales', share: -0.02 },
  { account: 5000, name: 'Purchases', line: 'Goods', share: -0.41 },
  { account: 5010, name: 'Carriage', line: 'Goods', share: -0.03 },
  { account: 6000, name: 'Wages', line: 'Staff', share: -0.19 },
  { account: 6010, name: 'Pensions', line: 'Staff', share: -0.02 },
  { account: 7000, name: 'Rent and rates', line: 'Overheads', share: -0.09 },
  { account: 7010, name: 'Heat and light', line: 'Overheads', share: -0.025 },
  { account: 7020, name: 'Repairs', line: 'Overheads', share: -0.01 },
  { account: 7030, name: 'Advertising', line: 'Overheads', share: -0.025 },
];

export interface Branch {
  code: number;
  name: string;
  region: string;
  /** The profit that was planned. */
  budget: number;
  entries: { account: number; name: string; amount: number }[];
}

/** Made-up figures, the same on every machine and day. */
export function makeBranches(): Branch[] {
  let seed = 2026;
  const between = (low: number, high: number) => {
    seed = (seed * 48_271) % 2_147_483_647;
    return low + ((high - low) * seed) / 2_147_483_647;
  };
  const margin = ACCOUNTS.reduce((sum, { share }) => sum + share, 0);
  return Object.entries(TOWNS).flatMap(([region, towns], regionAt) =>
    towns.split(' ').map((name, at) => {
      const sales = between(90_000, 260_000);
      return {
        code: 100 * (regionAt + 1) + at + 1,
        name,
        region,
        budget: Math.round((sales * margin) / 500) * 500,
        entries: ACCOUNTS.map(({ account, name, share }) => ({
          account,
          name,
          amount: Math.round(sales * share * between(0.95, 1.05) * 100) / 100,
        })),
      };
    }),
  );
}
