/** The editor's part of Settings. */
import { useAction } from '../shared/action.js'
import { problemLine } from '../shared/controls.js'
import { html, Switch } from '../shared/dsh.js'
import { Entry } from '../shared/entry.js'
import { say, useLanguage } from '../shared/language.js'
import { useSettings } from '../shared/settings.js'
import { words } from './words.js'

const SWITCHES = /** @type {const} */ (['fullscreenOnOpen', 'preload', 'showDiffs'])

/** @param {object} changes */
const update = (changes) => ({ feature: 'editor', changes })

/** @param {{ctx: Page.Context}} props */
export function EditorSettings({ ctx }) {
  useLanguage()
  const settings = useSettings('editor')
  const action = useAction()
  if (!ctx.get('sidebarRightTabs')) return html`<p role="alert">${say(words.upgrade)}</p>`
  if (!settings?.enabled) return null

  /**
   * @param {Atelier.Text} label
   * @param {boolean | undefined} checked
   * @param {(on: boolean) => object} changes
   */
  const toggle = (label, checked, changes) => html`<div key=${label.en} className="atelier-editor-switch">
    ${say(label)}
    <${Switch} label=${say(label)} checked=${checked} onChange=${(/** @type {boolean} */ on) => action.run('settings/update', update(changes(on)))} />
  </div>`
  /**
   * @param {'claimExtensions' | 'secretGlobs' | 'port' | 'installPath' | 'mirror'} name
   * @param {(text: string) => unknown} parse
   */
  function entry(name, parse = (text) => text) {
    const value = settings?.[name]
    return html`<${Entry}
      label=${words[name]}
      hint=${Array.isArray(value) ? words.listHint : words.defaultHint}
      submit=${words.save}
      saved=${Array.isArray(value) ? value.join(' ') : String(value || '')}
      route="settings/update"
      body=${(/** @type {string} */ text) => update({ [name]: parse(text) })}
    />`
  }
  /** @param {string} text */
  const list = (text) => text.split(/[\s,，]+/).filter(Boolean)

  return html`<div className="atelier-editor-settings">
    ${SWITCHES.map((name) => toggle(words[name], settings[name], (on) => ({ [name]: on })))}
    ${toggle(words.serving, settings.serving === 'mount', (on) => ({ serving: on ? 'mount' : 'port' }))}
    <p>${say(words.servingHint)}</p>
    ${problemLine(action.problem)} ${entry('claimExtensions', list)} ${entry('secretGlobs', list)}
    ${settings.serving === 'port' && entry('port', Number)} ${entry('installPath')} ${entry('mirror')}
  </div>`
}
