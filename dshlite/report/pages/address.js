// The address holds the open case and the filters: #CASE_ID?outcome=failed&tag=refund&q=days

const NO_FILTERS = { outcome: "", tag: "", q: "" };

/** `isId` tells whether a text is a case's ID, since one that was typed by hand may hold a "?". */
function readAddress(isId) {
  const hash = location.hash.slice(1);
  const typedId = [decode(hash), hash].find(isId);
  if (typedId !== undefined) return { ...NO_FILTERS, id: typedId };
  const [id, query] = hash.split(/\?(.*)/s);
  const given = new URLSearchParams(query);
  const filters = Object.keys(NO_FILTERS).map((name) => [name, given.get(name) ?? ""]);
  return { ...Object.fromEntries(filters), id: decode(id) };
}

function addressOf({ id, ...filters }) {
  const query = String(new URLSearchParams(Object.entries(filters).filter(([, value]) => value)));
  return `#${encodeURIComponent(id.replace(/\p{Cs}/gu, "\ufffd"))}${query && "?"}${query}`;
}

function writeAddress(state, { replace = false } = {}) {
  const hash = addressOf(state);
  try {
    if (replace) history.replaceState(null, "", hash);
    else history.pushState(null, "", hash);
  } catch {
    // A sandboxed frame may not change its address. The page works without that.
  }
}

function decode(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text; // a lone "%"
  }
}
