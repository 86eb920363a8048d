import { Fault } from '../../model/problems';
import type { Package } from './package';
import { attribute, child } from './xml';

/** Refuses to change a workbook whose owner has ruled that out, or whose own record of changes would go wrong. */
export function refuseSealed(files: Package): void {
  const signatures = files
    .relationships('', 'origin')
    .flatMap(({ target }) => files.relationships(target, 'signature'));
  if (signatures.length > 0)
    throw new Fault(
      'the workbook is digitally signed, and any change would void that. Remove the signature, or write to another workbook.',
    );
  for (const { target } of files.relationships('', 'officeDocument')) {
    const sharing = child(files.xml(target), 'fileSharing');
    if (attribute(sharing, 'hashValue') || attribute(sharing, 'reservationPassword'))
      throw new Fault(
        'the workbook has a password to modify. Remove it under Save As > Tools > General Options, or write to another workbook.',
      );
    if (files.relationships(target, 'revisionHeaders').length > 0)
      throw new Fault(
        'the workbook is shared in the old way, which tracks each change and allows no tables. Unshare it under Review, or write to another workbook.',
      );
  }
}
