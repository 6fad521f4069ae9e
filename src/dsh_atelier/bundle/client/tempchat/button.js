/** The sidebar button that starts a temporary chat. */
import { useAction } from '../shared/action.js'
import { ChatIcon, html, React, RefreshIcon, StateDot, Toast, Tooltip } from '../shared/dsh.js'
import { say, useLanguage } from '../shared/language.js'
import { beginNavigation, openConversation } from '../shared/navigation.js'
import { useQuery } from '../shared/query.js'
import { words } from './words.js'

/** @param {{ctx: Page.Context, wide: boolean}} props */
export function NewChatButton({ ctx, wide }) {
  useLanguage()
  const { data: features, failure } = useQuery('settings/read')
  const action = useAction()
  const [pending, setPending] = React.useState(false)
  const [unopened, setUnopened] = React.useState(/** @type {string | null} */ (null))
  const [toast, setToast] = React.useState(false)
  // State alone would let two clicks in one frame through.
  const started = React.useRef(false)

  async function start() {
    if (started.current) return
    started.current = true
    setPending(true)
    const navigation = beginNavigation(ctx)
    const id = unopened ?? (await action.run('tempchat/new'))?.result.sessionId
    const failed = Boolean(id) && !(await openConversation(ctx, id, navigation))
    setUnopened(failed ? id : null)
    setToast(failed)
    setPending(false)
    started.current = false
  }

  function dismiss() {
    action.clear()
    setToast(false)
  }

  // With the sidecar down the button stays, and a click says what is wrong.
  if (!(features?.find(({ name }) => name === 'tempchat')?.values.enabled ?? failure)) return null
  const label = say(unopened ? words.reopen : words.button)
  const problem = action.problem ?? (toast ? words.notOpened : null)
  return html`<${React.Fragment}>
    <${Tooltip} label=${pending ? say(words.starting) : label} side="right" portal disabled=${wide}>
      <button
        type="button"
        className="atelier-sidebar-button"
        data-wide=${wide || undefined}
        aria-label=${label}
        aria-busy=${pending}
        onClick=${start}
      >
        ${pending ? html`<${StateDot} state="ongoing" size=${16} />` : html`<${unopened ? RefreshIcon : ChatIcon} size=${wide ? 16 : 18} />`}
        ${wide && html`<span className="atelier-clip">${label}</span>`}
      </button>
    <//>
    ${problem && html`<${Toast} text=${say(problem)} holdMs=${6000} onDone=${dismiss} />`}
  <//>`
}
