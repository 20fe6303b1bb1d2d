// Keeps choices, edits and pins in IndexedDB, and answers the server's questions about them.
//
// An entry is filed under its tab's token and indexed by the file's hash, so two tabs on one file never
// overwrite each other. Its work is in a store of its own, which listing the entries need not read.

const MOST_WITHOUT_HANDWORK = 50;
const MOST_FORMER_TOKENS = 100;
const OPENING_MILLISECONDS = 10_000;

const database = new Promise((resolve, reject) => {
  const request = indexedDB.open("splitwood", 1);
  request.onupgradeneeded = () => {
    request.result.createObjectStore("entries", { keyPath: "token" }).createIndex("file", "file");
    request.result.createObjectStore("work");
  };
  result(request).then(resolve, reject);
  setTimeout(reject, OPENING_MILLISECONDS, new Error("The storage did not open."));
});
database.catch(() => {}); // Reported by whatever uses it.

const answered = new Set();
let lastWritten, hasFailed;

export default function ({ data, key, setStateValue, setTriggerValue }) {
  if (data.question) {
    if (answered.has(key)) return;
    answered.add(key);
    transaction((stores) => answer(stores, data.question))
      .catch(() => ({}))
      .then((found) => setStateValue("answer", { ...found, address: location.search }));
    return;
  }
  const written = JSON.stringify(data);
  if (written === lastWritten) return;
  lastWritten = written;
  transaction((stores) => (data.work ? keep(stores, data) : remove(stores, data.entry.token))).catch(() => {
    if (!hasFailed) setTriggerValue("failed", (hasFailed = true));
  });
}

async function answer(stores, { forget = [], work }) {
  for (const { token, former } of await newestFirst(stores.entries)) {
    if ([token, ...former].some((each) => forget.includes(each))) remove(stores, token);
  }
  const entries = await newestFirst(stores.entries);
  if (!work) return { entries: entries.map((entry) => ({ ...entry, when: inWords(entry.time) })) };
  const same = entries.filter((entry) => entry.file === work.file);
  const entry = work.token
    ? (same.find(({ token }) => token === work.token) ?? same.find(({ former }) => former.includes(work.token)))
    : same[0];
  return { work: entry && (await result(stores.work.get(entry.token))) };
}

// A reload brings the same work under a new token. One entry then stands for both.
async function keep(stores, { entry, work }) {
  const former = [];
  let { outcome } = entry; // A new session learns it only from a page of results.
  for (const other of await result(stores.entries.index("file").getAll(entry.file))) {
    if (other.token === entry.token) {
      former.push(...other.former);
      outcome ||= other.outcome;
    } else if ((await result(stores.work.get(other.token))) === work) {
      former.unshift(other.token, ...other.former);
      outcome ||= other.outcome;
      remove(stores, other.token);
    }
  }
  stores.entries.put({ ...entry, outcome, former: former.slice(0, MOST_FORMER_TOKENS), time: Date.now() });
  stores.work.put(work, entry.token);
  const slight = (await newestFirst(stores.entries)).filter(({ pins, edited }) => !pins && !edited);
  for (const { token } of slight.slice(MOST_WITHOUT_HANDWORK)) remove(stores, token);
}

function remove(stores, token) {
  stores.entries.delete(token);
  stores.work.delete(token);
}

async function newestFirst(entries) {
  return (await result(entries.getAll())).sort((a, b) => b.time - a.time);
}

function inWords(time) {
  return new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
}

async function transaction(use) {
  const open = (await database).transaction(["entries", "work"], "readwrite");
  const committed = new Promise((resolve, reject) => Object.assign(open, { oncomplete: resolve, onabort: reject }));
  const stores = { entries: open.objectStore("entries"), work: open.objectStore("work") };
  return (await Promise.all([use(stores), committed]))[0];
}

function result(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}
