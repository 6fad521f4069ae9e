/** Settings → Experts. */
import { useAction } from '../shared/action.js'
import { button, problemLine } from '../shared/controls.js'
import { html, React, SegmentedControl, StateDot } from '../shared/dsh.js'
import { say, useLanguage } from '../shared/language.js'
import { useQuery } from '../shared/query.js'
import { Detail } from './detail.js'
import { ExpertForm } from './form.js'
import { MarketTab, MineTab } from './lists.js'
import { SourcesTab } from './sources.js'
import { words } from './words.js'

/**
 * What covers the tabs: a card's details, or the form for a new, copied or edited expert.
 * @typedef {{kind: 'offer' | 'expert', key: string} | {kind: 'form', expert?: Atelier.ExpertDetail, copy?: boolean}} Sheet
 * @typedef {{show: (sheet: Sheet | null) => void, conversation: string | undefined}} Navigation
 */

const TABS = /** @type {const} */ (['market', 'mine', 'sources'])

/** @param {Pick<Page.SessionProps, 'useSessions'>} props */
export function Section({ useSessions }) {
  useLanguage()
  const [tab, setTab] = React.useState(/** @type {string} */ ('market'))
  const [sheet, setSheet] = React.useState(/** @type {Sheet | null} */ (null))
  // Its project's experts are listed too.
  const conversation = useSessions(({ byId }) =>
    Object.keys(byId).find((id) => byId[id]?.retainedBy?.mainView && byId[id].origin !== 'subagent'),
  )
  const progress = useQuery('experts/progress').data
  const rescan = useAction()
  const opener = React.useRef(/** @type {Element | null} */ (null))
  /** @param {Sheet | null} next */
  function show(next) {
    if (!sheet) opener.current = document.activeElement
    setSheet(next)
  }
  React.useEffect(() => {
    if (!sheet && opener.current instanceof HTMLElement) opener.current.focus()
  }, [sheet])
  const navigation = { show, conversation }

  return html`<div className="atelier-experts">
    <header>
      <h2>${say(words.experts)}</h2>
      <span className="atelier-progress atelier-clip" role="status">
        ${progress && html`<${StateDot} state="ongoing" /> ${say(progress.step)} ${progress.percent ? `${progress.percent}%` : ''}`}
      </span>
      ${!sheet && button(words.refresh, () => rescan.run('experts/rescan'), { variant: 'ghost', disabled: rescan.busy })}
      ${!sheet && button(words.create, () => show({ kind: 'form' }))}
    </header>
    ${problemLine(rescan.problem)}
    ${sheet?.kind === 'form' && html`<${ExpertForm} ...${sheet} ...${navigation} />`}
    ${sheet && sheet.kind !== 'form' && html`<${Detail} key=${sheet.kind + sheet.key} kind=${sheet.kind} id=${sheet.key} ...${navigation} />`}
    <div hidden=${Boolean(sheet)}>
      <${SegmentedControl}
        id="atelier-experts"
        label=${say(words.experts)}
        value=${tab}
        options=${TABS.map((value) => ({ value, label: say(words[value]) }))}
        onChange=${setTab}
      />
      ${tab === 'market' && html`<${MarketTab} ...${navigation} onAddSource=${() => setTab('sources')} />`}
      ${tab === 'mine' && html`<${MineTab} ...${navigation} />`}
      ${tab === 'sources' && html`<${SourcesTab} />`}
    </div>
  </div>`
}
