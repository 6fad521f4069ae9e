/** Where the market and the experts are looked for. */
import { useAction } from '../shared/action.js'
import { button, problemLine } from '../shared/controls.js'
import { html } from '../shared/dsh.js'
import { Entry } from '../shared/entry.js'
import { say } from '../shared/language.js'
import { useQuery } from '../shared/query.js'
import { useSettings } from '../shared/settings.js'
import { words } from './words.js'

export function SourcesTab() {
  const { data: sources, failure } = useQuery('experts/sources')
  const settings = useSettings('experts')
  const action = useAction()
  if (!sources || !settings)
    return problemLine(failure?.text) ?? html`<p role="status">${say(words.loading)}</p>`

  const { sourcePath, dshHome, roots = [] } = settings
  /** @param {object} changes */
  const update = (changes) => ({ feature: 'experts', changes })
  return html`<div className="atelier-sources">
    <${Entry} label=${words.addSource} hint=${words.sourceHint} submit=${words.add} route="experts/add-source"
      body=${(/** @type {string} */ address) => ({ address })} />
    <ul>
      ${sources.map(
        (source) => html`<${Source} key=${source.address} source=${source}
        onRemove=${() => action.run('experts/remove-source', { address: source.address })} />`,
      )}
    </ul>
    ${problemLine(action.problem)}
    <${Entry} label=${words.sourcePath} hint=${words.defaultHint} submit=${words.save} saved=${sourcePath} route="settings/update"
      body=${(/** @type {string} */ sourcePath) => update({ sourcePath })} />
    <${Entry} label=${words.dshHome} hint=${words.dshHomeHint} submit=${words.save} saved=${dshHome} route="settings/update"
      body=${(/** @type {string} */ dshHome) => update({ dshHome })} />
    <${Entry} label=${words.roots} hint=${words.rootsHint} submit=${words.trustAndAdd} route="settings/update"
      body=${(/** @type {string} */ path) => update({ roots: [...roots.filter((root) => root.path !== path), { path, trust: 'user' }] })} />
    <ul>
      ${roots.map(
        (root) => html`<li key=${root.path}>
          <div>${root.path}</div>
          ${button(words.remove, () => action.run('settings/update', update({ roots: roots.filter((other) => other !== root) })), { variant: 'ghost' })}
        </li>`,
      )}
    </ul>
  </div>`
}

/** @param {{source: Atelier.ExpertSource, onRemove: () => void}} props */
function Source({ source: { address, kind, cards, problem, missing, warnings, warning_count }, onRemove }) {
  const status = problem
    ? `${say(problem)} ${missing && kind !== 'git' ? say(words.pickedUp) : ''}`
    : say(words.cardCount(cards))
  return html`<li>
    <div>
      ${address}
      <small>${status}</small>
      ${
        warning_count > 0 &&
        html`<details>
          <summary>${say(words.warningCount(warning_count))}</summary>
          <pre className="atelier-text">${warnings.map(say).join('\n')}</pre>
        </details>`
      }
    </div>
    ${['folder', 'git'].includes(kind) && button(words.remove, onRemove, { variant: 'ghost' })}
  </li>`
}
