/** Comparing paths the way the file system does. */
import { realpathSync } from 'node:fs'
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path'

/**
 * @param {string} path
 * @param {string} folder
 */
export function isWithin(path, folder) {
  const way = relative(folder, path)
  return way.split(sep)[0] !== '..' && !isAbsolute(way)
}

/**
 * The path with its links followed, as far as it exists.
 * @param {string} path
 * @returns {string}
 */
export function realPath(path) {
  try {
    return realpathSync.native(path)
  } catch {
    return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path))
  }
}
