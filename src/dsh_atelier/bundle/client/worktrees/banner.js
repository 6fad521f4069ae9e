/** Above the composer: the making of a worktree, its failure, and what needs the user's word. */
import { useAction } from '../shared/action.js'
import { button, TextInput } from '../shared/controls.js'
import { BranchIcon, html, React } from '../shared/dsh.js'
import { say, useLanguage } from '../shared/language.js'
import { Notice } from '../shared/notice.js'
import { useQuery } from '../shared/query.js'
import { words } from './words.js'

const GHOST = /** @type {const} */ ({ variant: 'ghost' })

/** @param {Page.SessionProps} props */
export function Banner({ ctx, sessionId, useSession }) {
  useLanguage()
  const { data: state, failure } = useQuery('worktrees/state', { conversation: sessionId })
  const running = useSession((session) => session.running)
  const action = useAction(sessionId)
  if (!state || state.mode === 'local') return null
  if (failure)
    return html`<${Notice} tone="warning" title=${say(words.offline)} detail=${say(failure.text)} />`

  if (state.progress) {
    const cancel = action.busy ? action.cancel : () => stopTurn(ctx, sessionId)
    return html`<${Notice} tone="busy" title=${say(state.progress.step)} percent=${state.progress.percent}>
      ${(action.busy || running) && button(words.cancel, cancel, GHOST)}
    <//>`
  }
  if (state.mode === 'failed') {
    const reason = action.problem ?? state.problem
    return html`<${Notice} tone="error" title=${say(words.failed)} detail=${reason && say(reason)}>
      ${button(words.useLocal, () => action.run('worktrees/local'), GHOST)}
      ${button(words.retry, () => action.run('worktrees/retry'))}
    <//>`
  }
  if (state.notes.length) {
    return html`<${Notice} tone="warning" title=${say(words.notes)} detail=${state.notes.map(say).join('\n')}>
      ${button(words.dismiss, () => action.run('worktrees/dismiss-notes'), GHOST)}
    <//>`
  }
  return (
    state.suggested_branch &&
    html`<${BranchOffer} conversation=${sessionId} suggestion=${state.suggested_branch} />`
  )
}

/** @param {{conversation: string, suggestion: string}} props */
function BranchOffer({ conversation, suggestion }) {
  const action = useAction(conversation)
  const [typed, setTyped] = React.useState(/** @type {string | null} */ (null))
  const name = typed ?? suggestion
  const create = () => name.trim() && action.run('worktrees/name-branch', { name: name.trim() })
  return html`<${Notice}
    tone=${action.problem ? 'error' : 'plain'}
    icon=${BranchIcon}
    title=${say(words.noBranch)}
    detail=${action.problem && say(action.problem)}
  >
    <${TextInput} className="atelier-branch-name" label=${words.newBranchName} value=${name} onChange=${setTyped} onEnter=${create} />
    ${button(words.createBranch, create)}
    ${button(words.notNow, () => action.run('worktrees/decline-branch'), GHOST)}
  <//>`
}

/**
 * @param {Page.Context} ctx
 * @param {string} conversation
 */
async function stopTurn(ctx, conversation) {
  const held = ctx.get('sessions')?.retain(conversation, { source: 'dsh-atelier' })
  try {
    await held?.binding.session.cancel()
  } finally {
    held?.release()
  }
}
