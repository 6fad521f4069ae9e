/** Our words come as `{en, zh}` pairs, from the sidecar and from each part's `words.js` alike. */
import { call } from './api.js'
import { React } from './dsh.js'

/** @type {Page.Context['locale']} */
let locale
const language = () => (locale.getLocale().active.startsWith('zh') ? 'zh' : 'en')
/** @param {() => void} listener */
const subscribe = (listener) => locale.subscribe(listener)

/** @param {Page.Context} ctx */
export function followLanguage(ctx) {
  locale = ctx.locale
  // Slash commands answer in the language that the sidecar was last told of.
  const tell = () => void call('settings/language', { language: language() }).catch(() => {})
  let told = language()
  ctx.effect(() =>
    subscribe(() => {
      if (told !== language()) tell()
      told = language()
    }),
  )
  tell()
}

/** @param {Atelier.Text} text */
export const say = (text) => text[language()]

/** Redraw when the language changes. Needed once, in the component that fills a slot. */
export function useLanguage() {
  React.useSyncExternalStore(subscribe, language)
}
