/** The right-sidebar tab that shows the frame. */
import { useAction } from '../shared/action.js'
import { button, problemLine } from '../shared/controls.js'
import { html, React, Toast } from '../shared/dsh.js'
import { say, useLanguage } from '../shared/language.js'
import { refresh, useQuery } from '../shared/query.js'
import { useSettings } from '../shared/settings.js'
import { AskDialog } from './ask.js'
import { isReachable, navigate, showIn } from './frame.js'
import { words } from './words.js'

export const EDITOR_TAB = 'atelier-editor'
/** A tab's parameters are saved with it, and must not act again after a reload. */
const pageLoadedAt = Date.now()
let handledAt = 0

/** @param {Page.TabProps} props */
export function EditorTab(props) {
  useLanguage()
  return props.useTabInfo().tab.visible ? html`<${VisibleTab} ...${props} />` : null
}

/** @param {Page.TabProps} props */
function VisibleTab(props) {
  const { sessionId: conversation, useSessions } = props
  const cwd = useSessions(({ byId }) => byId[conversation]?.projectionValues?.workingDirectory)
  const { data: address, failure } = useQuery('editor/address', { conversation }, cwd)
  const progress = useQuery('editor/progress').data
  const reveal = useOpening(props)
  const box = React.useRef(/** @type {HTMLElement | null} */ (null))
  const usable = address && isReachable(address) ? address : undefined

  React.useLayoutEffect(() => {
    if (usable) void navigate(usable)
  }, [usable])
  const showing = Boolean(usable)
  React.useLayoutEffect(() => (showing && box.current ? showIn(box.current) : undefined), [showing])

  const problem = address && !usable ? words.remote : !progress && failure?.text
  return html`<div className="atelier-editor">
    <div className="atelier-editor-status" role="status">
      ${problem ? problemLine(problem) : say(progress?.step ?? (usable ? words.switching : words.starting))}
      ${typeof progress?.percent === 'number' && html`<progress max="100" value=${progress.percent} />`}
      ${problem && button(words.retry, () => refresh({ route: 'editor/address' }))}
    </div>
    <div className="atelier-editor-box" ref=${box} />
    <${AskDialog} ...${props} />
    ${reveal.problem && html`<${Toast} text=${say(reveal.problem)} onDone=${reveal.clear} />`}
  </div>`
}

/**
 * Acts once on each opening of the tab: goes fullscreen, and shows the file that was asked for.
 * @param {Page.TabProps} props
 */
function useOpening({ ctx, sessionId, useTabInfo }) {
  const { sidebar, tab } = useTabInfo()
  const { path, line, at = 0 } = tab.navigation.params ?? {}
  const settings = useSettings('editor')
  const reveal = useAction(sessionId)
  React.useEffect(() => {
    if (!settings || at <= Math.max(handledAt, pageLoadedAt)) return
    handledAt = at
    if (settings.fullscreenOnOpen && !sidebar.fullscreen)
      ctx.sidebarRight.toggleFullscreen(ctx.sidebarRight.commandTarget(null))
    if (path) void reveal.run('editor/reveal', { path, line: Number(line) || null })
  })
  return reveal
}
