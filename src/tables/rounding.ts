import { Fault } from '../model/problems';
import { sqlString } from '../model/tokens/sql-renderer';
import type { Tables } from './tables';

type PlanType = { type_info?: { width?: number; scale?: number } };

interface PlanNode {
  type?: unknown;
  return_type?: PlanType;
  /** Of a constant. A decimal's `value` is its digits, without the point. */
  value?: { type?: PlanType; value?: unknown };
  children?: PlanNode[];
}

const COMBINES_VALUES =
  /\b(union|except|intersect|case|coalesce|ifnull|if|greatest|least|lag|lead|values|unpivot|using)\b|\[/i;

/** The decimals that an expression may need. A constant's closing zeros are not among them. */
function decimalsOf({ return_type, value: constant }: PlanNode): number {
  let decimals = (return_type ?? constant?.type)?.type_info?.scale ?? 0;
  for (let digits = Number(constant?.value); decimals > 0 && digits % 10 === 0; digits /= 10) decimals--;
  return decimals;
}

/**
 * A sum or product has all 38 digits. Where DuckDB must give it one type with a finer number, it keeps the
 * coarser scale and rounds the other in silence. Such a cast in the plan, unasked for, is refused.
 */
export async function refuseHiddenRounding(tables: Tables, query: string): Promise<void> {
  if (!COMBINES_VALUES.test(query) || /(decimal|numeric)\s*\(\s*38\b/i.test(query)) return;
  const [plan] = await tables.row(
    `SELECT json_serialize_plan(${sqlString(query)}, skip_null := true, skip_empty := true)`,
  );
  JSON.parse(String(plan), (_, node: PlanNode | null) => {
    if (node?.type !== 'OPERATOR_CAST' || node.return_type?.type_info?.width !== 38) return node;
    const coarse = node.return_type.type_info.scale ?? 0;
    const fine = decimalsOf(node.children?.[0] ?? {});
    if (fine <= coarse) return node;
    throw new Fault(
      `the query would round numbers from ${fine} decimals to ${coarse} where it combines them with a sum or product. ` +
        `Give that one as many decimals, as in sum(amount)::decimal(28,${fine}).`,
    );
  });
}
