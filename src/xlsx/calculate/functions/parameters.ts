import { NOT_AVAILABLE, type Single } from '../values';

const names = (list: string): string[] => list.split(/\s+/);

/** These need more than cells: formats, pivots, the computer's region or the web. */
const BEYOND_CELLS = 'CELL DOLLAR FORMULATEXT GETPIVOTDATA IMAGE INFO SHEET SHEETS';

/** For some arguments, the library and LibreOffice give different numbers, so neither is to be trusted. */
const IN_DISPUTE = `ACCRINT ACCRINTM AMORDEGRC AMORLINC COUPDAYSNC DURATION INTRATE MDURATION ODDFPRICE ODDFYIELD ODDLPRICE
  ODDLYIELD PRICE PRICEDISC PRICEMAT RECEIVED TBILLEQ TBILLPRICE TBILLYIELD YIELD YIELDMAT STDEVA STDEVPA VARA VARPA`;

/** Excel fits these by a method that it does not publish. */
const FITTED = 'FORECAST.ETS FORECAST.ETS.CONFINT FORECAST.ETS.SEASONALITY FORECAST.ETS.STAT';

/** The library passes over the text that these count as 0, and cannot be given the function that those group with. */
const UNLIKE_EXCEL = 'MAXA MINA GROUPBY PIVOTBY';

/** Excel has none of these, so in a workbook they are the user's own LAMBDA or macro. */
const NOT_IN_EXCEL = `ARRAY_CONSTRAIN AVERAGE.WEIGHTED COMPARE CUBE DIVIDED EPOCHTODATE FLATTEN IMCOTH IMLOG IMTANH ISBETWEEN
  ISDATE ISEMAIL ISURL MARGINOFERROR MINUS MULTIPLY PLUS REGEXMATCH ROUNDBANK TO_DATE`;

export const LEFT_OUT = new Set([BEYOND_CELLS, IN_DISPUTE, FITTED, UNLIKE_EXCEL, NOT_IN_EXCEL].flatMap(names));

/** By position from 0, what an argument is that is left empty, as in `LINEST(y,x,,TRUE)`. The library takes it for a blank. */
const BY_DEFAULTS: Record<string, Record<number, Single>> = {
  FIXED: { 1: 2 },
  'GROWTH TREND': { 3: true },
  'LINEST LOGEST': { 2: true },
  'NETWORKDAYS.INTL WORKDAY.INTL': { 2: 1 },
  NUMBERVALUE: { 1: '.', 2: ',' },
  RANDARRAY: { 0: 1, 1: 1, 3: 1 },
  'TEXTAFTER TEXTBEFORE': { 2: 1, 5: NOT_AVAILABLE },
};

export const defaultsOf = (name: string): Record<number, Single> =>
  Object.entries(BY_DEFAULTS).find(([list]) => names(list).includes(name))?.[1] ?? {};

/** The library's functions by their parameters, as `SheetFunction` spells them. */
const BY_PARAMETERS = {
  n: `ABS ACOS ASIN ATAN ATAN2 CEILING CEILING.MATH CEILING.PRECISE COMBIN COS DEGREES EVEN EXP FACT FLOOR
    FLOOR.MATH FLOOR.PRECISE LN LOG LOG10 MOD MROUND ODD QUOTIENT RADIANS RANDBETWEEN SIGN
    SIN SQRT TAN UNICHAR ISEVEN ISODD
    DATE DAY DAYS DAYS360 EDATE EOMONTH HOUR ISOWEEKNUM MINUTE SECOND TIME WEEKDAY WEEKNUM YEAR YEARFRAC
    DB DDB EFFECT FV IPMT NOMINAL NPER PMT PPMT PV RATE SLN SYD`,
  nnt: 'DATEDIF',
  nnr: 'NETWORKDAYS WORKDAY',
  nnvr: 'NETWORKDAYS.INTL WORKDAY.INTL',
  nr: 'NPV',
  t: 'CLEAN CONCATENATE ENCODEURL EXACT LEN LOWER PROPER TRIM UNICODE UPPER',
  tn: 'LEFT MID REPT RIGHT',
  ttn: 'FIND SEARCH',
  tttn: 'SUBSTITUTE',
  tnnt: 'REPLACE',
  ta: 'TEXTSPLIT',
  v: `ADDRESS ERROR.TYPE FIXED HYPERLINK ISBLANK ISERR ISERROR ISLOGICAL ISNA ISNONTEXT ISNUMBER ISTEXT NOT`,
  rn: 'PERCENTILE PERCENTILE.EXC PERCENTILE.INC QUARTILE QUARTILE.EXC QUARTILE.INC',
  na: 'FORECAST FORECAST.LINEAR',
  a: `CHISQ.TEST CHITEST CHOOSECOLS CHOOSEROWS CORREL COVAR COVARIANCE.P COVARIANCE.S EXPAND F.TEST FREQUENCY
    FTEST GROWTH INTERCEPT IRR LINEST LOGEST MDETERM MINVERSE MIRR MMULT MODE MODE.MULT MODE.SNGL PEARSON PROB RSQ
    SLOPE SORT SORTBY STEYX SUMX2MY2 SUMX2PY2 SUMXMY2 T.TEST TOCOL TOROW TRANSPOSE TREND TTEST UNIQUE WRAPCOLS
    WRAPROWS`,
};

const BY_NAME = new Map(
  Object.entries(BY_PARAMETERS).flatMap(([parameters, list]) => names(list).map((name) => [name, parameters] as const)),
);

/** Any other is given its arguments whole, and deals with arrays by itself. */
export const parametersOf = (name: string): string => BY_NAME.get(name) ?? 'r';
