/** The methods that a script may call on a collection, apart from `find` and `aggregate`, which give cursors. */
export const MONGODB_READS = ['findOne', 'countDocuments', 'estimatedDocumentCount', 'distinct'] as const;

export const MONGODB_WRITES = [
  ...['insertOne', 'insertMany', 'updateOne', 'updateMany', 'replaceOne', 'deleteOne', 'deleteMany', 'bulkWrite'],
  ...['findOneAndUpdate', 'findOneAndReplace', 'findOneAndDelete', 'createIndex', 'drop'],
] as const;
