// What must outlive a reload: the place in the interview, and sound that the server has yet to get.

const VERSION = 1;
const KEPT_FOR = 7 * 24 * 3600 * 1000;

const settled = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

const opening = indexedDB.open("voxtrail", VERSION);
opening.onupgradeneeded = () =>
  opening.result.createObjectStore("kept", { keyPath: "id" }).createIndex("at", "at");
const database = settled(opening);

const shelf = async (mode) => (await database).transaction("kept", mode).objectStore("kept");
const under = (prefix) => IDBKeyRange.bound(prefix, `${prefix}\uffff`);

/** The records whose ids begin so, in order of id. */
export const read = async (prefix, count) => settled((await shelf()).getAll(under(prefix), count));

/** Puts records and removes others by the start of their ids, all or nothing. */
export async function write(records, removed = []) {
  const kept = await shelf("readwrite");
  for (const prefix of removed) kept.delete(under(prefix));
  for (const record of records) kept.put({ ...record, at: Date.now() });
  await new Promise((resolve, reject) => {
    kept.transaction.oncomplete = resolve;
    kept.transaction.onabort = () => reject(kept.transaction.error);
  });
}

/** A number as part of an id, so that it sorts. */
export const ordinal = (number) => String(Math.round(number)).padStart(15, "0");

// Nobody's voice stays for good on a borrowed tablet.
shelf()
  .then((kept) => settled(kept.index("at").getAllKeys(IDBKeyRange.upperBound(Date.now() - KEPT_FOR))))
  .then((old) => write([], old));
