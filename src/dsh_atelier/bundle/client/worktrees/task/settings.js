/** Worktree mode's part of Settings. */
import { html } from '../../shared/dsh.js'
import { Entry } from '../../shared/entry.js'
import { useLanguage } from '../../shared/language.js'
import { useSettings } from '../../shared/settings.js'
import { words } from './words.js'

export function SpareSettings() {
  useLanguage()
  const settings = useSettings('worktrees')
  if (!settings?.enabled) return null
  return /** @type {const} */ (['spareMegabytes', 'spareDays']).map(
    (name) => html`<${Entry}
      key=${name}
      label=${words[name]}
      hint=${words[name]}
      submit=${words.save}
      saved=${String(settings[name])}
      route="settings/update"
      body=${(/** @type {string} */ text) => ({ feature: 'worktrees', changes: { [name]: Number(text) } })}
    />`,
  )
}
