/** A formula is stored with no value. */
export type TitledCell = string | number | null | { formula: string };

export interface TitledColumn {
  header: string;
  /** In characters. */
  width: number;
  /** Only a column of figures has one. */
  format?: string;
}

/** A column chart of a sheet's rows. `categories` and `values` are headers. */
export interface Chart {
  title: string;
  categories: string;
  values: string;
}

/** A sheet as people lay one out: titles, a blank row, perhaps a chart, and then a header above its rows. */
export interface TitledSheet {
  name: string;
  titles: string[];
  chart?: Chart;
  columns: TitledColumn[];
  rows: TitledCell[][];
  /** The rows are an Excel table, named like the sheet. */
  isTable?: boolean;
  /** The label of a closing row that sums the figures. */
  total?: string;
  footnote?: string;
}
