/** Opens the Task tab, and labels DSH's own views, which stay on the main checkout. */
import { Button, html, React, Tooltip, WorktreeIcon } from '../../shared/dsh.js'
import { say, useLanguage } from '../../shared/language.js'
import { useQuery } from '../../shared/query.js'
import { openTask } from './tab.js'
import { words } from './words.js'

/** @param {Page.SessionProps} props */
export function HeaderButton({ ctx, sessionId }) {
  useLanguage()
  const state = useQuery('worktrees/state', { conversation: sessionId }).data
  if (!state?.space) return null
  // Those views have no slot for a line of text.
  const labels = `body {
    --atelier-files-label: ${JSON.stringify(say(words.filesLabel))};
    --atelier-changes-label: ${JSON.stringify(say(words.changesLabel))};
  }`
  return html`<${React.Fragment}>
    <${Tooltip} label=${say(words.open)} side="bottom" portal>
      <${Button} size="sm" className="atelier-header-button" aria-label=${say(words.open)} onClick=${() => openTask(ctx)}>
        <${WorktreeIcon} size=${16} />
      <//>
    <//>
    ${state.mode === 'active' && html`<style>${labels}</style>`}
  <//>`
}
