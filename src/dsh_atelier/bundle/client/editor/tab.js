/** The right-sidebar tab that shows the frame. */
import { useAction } from '../shared/action.js'
import { button, problemLine } from '../shared/controls.js'
import { html, React, Toast } from '../shared/dsh.js'
import { say, useLanguage } from '../shared/language.js'
import { refresh, useQuery } from '../shared/query.js'
import { useSettings } from '../shared/settings.js'
import { AskDialog } from './ask.js'
import { focusFrame, isReachable, navigate, showIn } from './frame.js'
import { words } from './words.js'

export const EDITOR_TAB = 'atelier-editor'
/** A tab's parameters are saved with it, and must not act again after a reload. */
const handled = { layout: Date.now(), file: Date.now() }

/** @param {Page.TabProps} props */
export function EditorTab(props) {
  useLanguage()
  const { visible } = props.useTabInfo().tab
  return html`<${React.Fragment}>
    ${visible && html`<${VisibleTab} ...${props} />`}
    <${AskDialog} ...${props} listening=${visible} />
  <//>`
}

/** @param {Page.TabProps} props */
function VisibleTab(props) {
  const { sessionId: conversation, useSessions } = props
  const cwd = useSessions(({ byId }) => byId[conversation]?.projectionValues?.workingDirectory)
  const { data: address, failure } = useQuery('editor/address', { conversation }, cwd)
  const progress = useQuery('editor/progress').data
  const box = React.useRef(/** @type {HTMLElement | null} */ (null))
  const usable = address && !failure && isReachable(address) ? address : undefined
  const reveal = useOpening(props, usable)

  React.useLayoutEffect(() => {
    if (usable) void navigate(usable, { shown: true })
  }, [usable])
  const showing = Boolean(usable)
  React.useLayoutEffect(() => (showing && box.current ? showIn(box.current) : undefined), [showing])

  const problem = address && !isReachable(address) ? words.remote : !progress && failure?.text
  return html`<div className="atelier-editor">
    <div className="atelier-editor-status" role="status">
      ${problem ? problemLine(problem) : say(progress?.step ?? words.starting)}
      ${typeof progress?.percent === 'number' && html`<progress max="100" value=${progress.percent} />`}
      ${problem && button(words.retry, () => refresh({ route: 'editor/address' }))}
    </div>
    <div className="atelier-editor-box" ref=${box} />
    ${reveal.problem && html`<${Toast} text=${say(reveal.problem)} onDone=${reveal.clear} />`}
  </div>`
}

/**
 * Acts once on each opening of the tab: goes fullscreen, and shows the file that was asked for.
 * @param {Page.TabProps} props
 * @param {Atelier.EditorAddress | undefined} address
 */
function useOpening({ ctx, sessionId, useTabInfo }, address) {
  const { sidebar, tab } = useTabInfo()
  const { path, line, at = 0 } = tab.navigation.params ?? {}
  const settings = useSettings('editor')
  const reveal = useAction(sessionId)
  React.useEffect(() => {
    if (settings && at > handled.layout) {
      handled.layout = at
      if (settings.fullscreenOnOpen && !sidebar.fullscreen)
        ctx.sidebarRight.toggleFullscreen(ctx.sidebarRight.commandTarget(null))
    }
    if (address && at > handled.file) {
      handled.file = at
      focusFrame()
      void navigate(address, { shown: true, insist: true }).then((window) => {
        // A frame that had to load was hidden meanwhile, and lost the focus.
        if (document.activeElement === document.body) focusFrame()
        if (path) void reveal.run('editor/reveal', { path, line: Number(line) || null, window })
      })
    }
  })
  return reveal
}
