/** Sizes and ages, in the page's language. */
import { say } from './language.js'

const LOCALE = { en: 'en', zh: 'zh' }
const SIZE_UNITS = ['B', 'kB', 'MB', 'GB', 'TB']
/** @type {[Intl.RelativeTimeFormatUnit, number][]} */
const TIME_UNITS = [
  ['year', 31_536_000],
  ['month', 2_592_000],
  ['day', 86_400],
  ['hour', 3600],
  ['minute', 60],
]

/** @param {number} bytes */
export function formatSize(bytes) {
  const step = Math.min(Math.floor(Math.log10(bytes || 1) / 3), SIZE_UNITS.length - 1)
  return `${Number((bytes / 1000 ** step).toFixed(1))} ${SIZE_UNITS[step]}`
}

/** @param {string} time */
export function formatAge(time) {
  const seconds = (Date.now() - Date.parse(time)) / 1000
  const [unit, length] = TIME_UNITS.find(([, length]) => seconds >= length) ?? ['second', Infinity]
  return new Intl.RelativeTimeFormat(say(LOCALE), { numeric: 'auto' }).format(
    -Math.floor(Math.max(seconds, 0) / length),
    unit,
  )
}
