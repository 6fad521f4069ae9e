/** Hands the page's `require`, which only the loader is given, to our modules. */

/** @type {(name: string) => any} */
export let require

/** @param {typeof require} pageRequire */
export function bind(pageRequire) {
  require = pageRequire
}
