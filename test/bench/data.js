const REGIONS = ['North', 'South', 'East', 'West', 'Central'];
const STATES = ['open', 'paid', 'shipped', 'returned'];

export const HEADER = [
  'id',
  'ordered_on',
  'region',
  'customer',
  'product',
  'quantity',
  'price',
  'cents',
  'is_paid',
  'note',
];

/** The same order rows on every call: numbers, dates, yes/no, repeated text and unique text. */
export function* orders(count) {
  let state = 20_270_104;
  const random = (below) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % below;
  };
  for (let id = 1; id <= count; id++) {
    const [quantity, price] = [1 + random(40), 99 + random(50_000)];
    yield [
      id,
      new Date(Date.UTC(2024, 0, 1 + random(1000))),
      REGIONS[random(5)],
      `Customer ${random(5000)}`,
      `SKU-${random(800)}`,
      quantity,
      price / 100,
      quantity * price,
      random(3) > 0,
      `${STATES[random(4)]} ref ${random(2_000_000_000).toString(36)}`,
    ];
  }
}

export const csvLine = (row) =>
  row.map((value) => (value instanceof Date ? value.toISOString().slice(0, 10) : value)).join();
