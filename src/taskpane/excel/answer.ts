import { type LiveAnswers, type LiveRequest, pack, unpack } from '../../model/api/live';
import { changeSheet } from './change-sheet';
import { editSheets } from './edit-sheets';
import { readBlock, readDateSystem, readFormulaAreas, readUsedArea } from './read-cells';
import { readFeatures } from './read-features';
import { readGrids, readRows } from './read-grids';
import { readLayout, readLooks, readShownNames } from './read-layout';
import type { TypedRows } from './typed-rows';

export async function answer(
  context: Excel.RequestContext,
  request: LiveRequest,
  typed: TypedRows,
): Promise<LiveAnswers[LiveRequest['kind']]> {
  switch (request.kind) {
    case 'grids':
      return readGrids(context);
    case 'typedRows': {
      const spans = typed.take();
      return spans ? readRows(context, spans) : null;
    }
    case 'edit':
      typed.loseTrack();
      return editSheets(context, request.edit).then(() => null);
    case 'layout':
      return readLayout(context);
    case 'calculate':
      context.application.calculate('Recalculate');
      return readDateSystem(context);
    case 'refreshPivots':
      context.application.calculate('Recalculate');
      context.workbook.pivotTables.refreshAll();
      return context.sync(null);
    case 'usedArea':
      return readUsedArea(context, request.sheet, request.within);
    case 'block':
      return readBlock(context, request.sheet, request.area, request.parts).then(pack);
    case 'features':
      return readFeatures(context, request.sheet);
    case 'formulaAreas':
      return readFormulaAreas(context, request.sheet);
    case 'shownNames':
      return readShownNames(context);
    case 'looks':
      return readLooks(context, request.sheet, request.area);
    case 'change':
      return changeSheet(context, request.sheet, unpack(request.operations), request.expects);
  }
}
