/** The header button, which also loads the editor in advance for those who use it. */
import { Button, CodeIcon, html, React, Tooltip } from '../shared/dsh.js'
import { say, useLanguage } from '../shared/language.js'
import { useQuery } from '../shared/query.js'
import { useSettings } from '../shared/settings.js'
import { hasFrame, isReachable, navigate } from './frame.js'
import { EDITOR_TAB } from './tab.js'
import { words } from './words.js'

/** @param {Page.SessionProps} props */
export function OpenButton({ ctx, sessionId }) {
  useLanguage()
  const settings = useSettings('editor')
  if (!settings?.enabled) return null
  const open = () => ctx.sidebarRight.openTab(EDITOR_TAB, { params: { at: Date.now() } })
  return html`<${React.Fragment}>
    <${Tooltip} label=${say(words.open)} side="bottom" portal>
      <${Button} size="sm" className="atelier-header-button" aria-label=${say(words.open)} onClick=${open}>
        <${CodeIcon} size=${16} />
      <//>
    <//>
    ${settings.preload && !hasFrame() && html`<${Preload} conversation=${sessionId} />`}
  <//>`
}

/** @param {{conversation: string}} props */
function Preload({ conversation }) {
  const address = useQuery('editor/address', { conversation, preloading: true }).data
  React.useEffect(() => {
    if (address && isReachable(address) && !hasFrame()) void navigate(address)
  }, [address])
  return null
}
