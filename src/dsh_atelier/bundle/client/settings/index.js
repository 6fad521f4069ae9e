/** Our page in DSH's Settings. */
import { useAction } from '../shared/action.js'
import { html, Switch } from '../shared/dsh.js'
import { say, useLanguage } from '../shared/language.js'
import { addStyles, fillSlot } from '../shared/mount.js'
import { useQuery } from '../shared/query.js'
import { Notices, Trouble, useTrouble } from './notices.js'

const DETAILS = 'atelier.settings.details'
const TITLE = { en: 'Atelier', zh: 'Atelier 工坊' }
const LOADING = { en: 'Loading…', zh: '加载中…' }

/** @param {Page.Context} ctx */
export function apply(ctx) {
  addStyles(ctx, new URL('style.css', import.meta.url))
  // A feature with more to show than its switch fills this slot, under its own name.
  const children = { [DETAILS]: { kind: 'keyed', scope: 'root' } }
  fillSlot(
    ctx,
    'settings.section',
    { id: 'settings', order: 90, label: () => say(TITLE), children },
    SettingsPage,
  )
}

/** @param {{renderSlot: (name: string, props: object, options: object) => React.ReactNode}} props */
function SettingsPage({ renderSlot }) {
  useLanguage()
  const { data: features, failure } = useQuery('settings/read')
  const action = useAction()
  const trouble = useTrouble()
  const problem = action.problem ?? failure?.text
  if (trouble) {
    return html`<div className="atelier-settings"><h2>${say(TITLE)}</h2><${Trouble} trouble=${trouble} /></div>`
  }
  return html`<div className="atelier-settings">
    <h2>${say(TITLE)}</h2>
    <${Notices} />
    ${!features && !problem && html`<p role="status">${say(LOADING)}</p>`}
    ${features?.map(
      ({ name, title, summary, values }) => html`<section key=${name}>
        <header>
          <div>
            <h3>${say(title)}</h3>
            <p>${say(summary)}</p>
          </div>
          <${Switch}
            label=${say(title)}
            checked=${values.enabled}
            onChange=${(/** @type {boolean} */ enabled) => action.run('settings/update', { feature: name, changes: { enabled } })}
          />
        </header>
        ${renderSlot(DETAILS, {}, { entryKey: name })}
      </section>`,
    )}
    ${problem && html`<p role="alert">${say(problem)}</p>`}
  </div>`
}
