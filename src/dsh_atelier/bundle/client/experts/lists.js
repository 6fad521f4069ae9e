/** The market, and the experts that the user has. */
import { button, problemLine, Select, TextInput } from '../shared/controls.js'
import { html, React } from '../shared/dsh.js'
import { say } from '../shared/language.js'
import { Pager, usePages } from '../shared/pages.js'
import { useSteadyQuery } from '../shared/query.js'
import { Grid } from './card.js'
import { words } from './words.js'

const STATES = /** @type {const} */ (['available', 'installed', 'update', 'broken'])

/** @param {Atelier.Text} text */
const note = (text) => html`<p className="atelier-empty" role="status">${say(text)}</p>`

/** @param {import('./section.js').Navigation & {onAddSource: () => void}} props */
export function MarketTab({ show, onAddSource }) {
  const [filter, setFilter] = React.useState({ query: '', category: '', state: '', page: 0 })
  const { data: market, failure } = useSteadyQuery('experts/market', {
    ...filter,
    state: filter.state || null,
  })
  /** @param {string} key */
  const narrow = (key) => (/** @type {string} */ value) => setFilter({ ...filter, [key]: value, page: 0 })
  if (!market) return problemLine(failure?.text) ?? note(words.loading)
  if (market.total === 0) {
    return html`<div className="atelier-start">
      ${note(words.emptyMarket)} ${button(words.addSource, onAddSource, { variant: 'primary' })}
    </div>`
  }
  const states = [{ id: '', name: words.allStates }, ...STATES.map((id) => ({ id, name: words[id] }))]
  return html`<div>
    <div className="atelier-toolbar">
      <${TextInput} label=${words.search} maxLength=${200} value=${filter.query} onChange=${narrow('query')} />
      <${Select} options=${[{ id: '', name: words.allCategories }, ...market.categories]} value=${filter.category} onChange=${narrow('category')} />
      <${Select} options=${states} value=${filter.state} onChange=${narrow('state')} />
    </div>
    ${problemLine(failure?.text)} ${market.cards.length === 0 && note(words.noMatch)}
    <${Grid} cards=${market.cards} onOpen=${(/** @type {string} */ key) => show({ kind: 'offer', key })} />
    <${Pager} page=${market.page} count=${market.pages} onPage=${(/** @type {number} */ page) => setFilter({ ...filter, page })} />
  </div>`
}

/** @param {import('./section.js').Navigation} props */
export function MineTab({ show, conversation }) {
  const [query, setQuery] = React.useState('')
  const { data: experts, failure } = useSteadyQuery('experts/list', { conversation, query })
  const { shown, pager } = usePages(experts ?? [], 24)
  if (!experts) return problemLine(failure?.text) ?? note(words.loading)
  return html`<div>
    <div className="atelier-toolbar">
      <${TextInput} label=${words.search} maxLength=${200} value=${query} onChange=${setQuery} />
    </div>
    ${problemLine(failure?.text)} ${experts.length === 0 && note(query ? words.noMatch : words.emptyMine)}
    <${Grid} cards=${shown} onOpen=${(/** @type {string} */ key) => show({ kind: 'expert', key })} />
    ${pager}
  </div>`
}
