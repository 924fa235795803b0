/**
 * A test for names. C++ names are full of regular-expression syntax, so a query matches either as plain
 * text or as an expression. Case matters only if the query has a capital.
 * @param {string} query
 * @returns {(name: string) => boolean}
 */
export function matcher(query) {
  const flags = query === query.toLowerCase() ? "i" : "";
  const plain = new RegExp(query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), flags);
  try {
    const pattern = new RegExp(query, flags);
    return (name) => plain.test(name) || pattern.test(name);
  } catch {
    return (name) => plain.test(name);
  }
}
