/** Above the composer: the making of a worktree, its failure, and what needs the user's word. */
import { useAction } from '../shared/action.js'
import { button, TextInput } from '../shared/controls.js'
import { BranchIcon, html, React } from '../shared/dsh.js'
import { say, useLanguage } from '../shared/language.js'
import { Notice } from '../shared/notice.js'
import { useQuery } from '../shared/query.js'
import { withSession } from '../shared/session.js'
import { Approval } from './task/commands.js'
import { openTask } from './task/tab.js'
import { words as taskWords } from './task/words.js'
import { words } from './words.js'

const GHOST = /** @type {const} */ ({ variant: 'ghost' })

/** @param {Page.SessionProps} props */
export function Banner(props) {
  useLanguage()
  const { data: state, failure } = useQuery('worktrees/state', { conversation: props.sessionId })
  if (!state || state.mode === 'local') return null
  if (failure)
    return html`<${Notice} tone="warning" title=${say(words.offline)} detail=${say(failure.text)} />`
  return html`<${state.space ? WithSetup : Notices} ...${props} state=${state} />`
}

/** @param {Page.SessionProps & {state: Atelier.WorktreeState}} props */
function WithSetup(props) {
  const commands = useQuery('worktrees/commands', { space: props.state.space }).data?.commands
  return html`<${Notices} ...${props} setup=${commands?.find(({ name }) => name === 'setup')} />`
}

/** @param {Page.SessionProps & {state: Atelier.WorktreeState, setup?: Atelier.SpaceCommand}} props */
function Notices({ ctx, sessionId, useSession, state, setup }) {
  const running = useSession((session) => session.running)
  const action = useAction(sessionId)
  const settingUp = useAction()
  const [reviewing, setReviewing] = React.useState(false)
  const checkpointFailure = useQuery('worktrees/checkpoint-failures').data?.[state.space ?? '']

  if (state.progress && state.mode === 'active' && setup?.job?.outcome === 'running') {
    const skip = () => settingUp.run('worktrees/stop-command', { space: state.space, name: 'setup' })
    const lastLines = setup.job.output.trimEnd().split('\n').slice(-3).join('\n')
    return html`<${Notice} tone="busy" title=${say(state.progress.step)} detail=${lastLines}>
      ${button(words.skip, skip, GHOST)}
    <//>`
  }
  if (state.progress) {
    const cancel = action.busy
      ? action.cancel
      : () => withSession(ctx, sessionId, (session) => session.cancel())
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
  if (state.removed) return html`<${Notice} tone="plain" title=${say(words.removed)} />`
  if (checkpointFailure) {
    return html`<${Notice} tone="warning" title=${say(taskWords.checkpointFailed)} detail=${say(checkpointFailure)} />`
  }
  if (state.offers_setup && setup && !setup.approved) {
    const run = () =>
      settingUp.run('worktrees/start-command', { space: state.space, name: 'setup', approving: setup.text })
    return html`<${Notice} tone="plain" title=${say(words.offerSetup)} detail=${settingUp.problem && say(settingUp.problem)}>
      ${button(words.review, () => setReviewing(true))}
      ${button(words.notNow, () => action.run('worktrees/decline-setup'), GHOST)}
      ${
        reviewing &&
        html`<${Approval}
          command=${setup}
          onApprove=${() => run().then(() => openTask(ctx, 'commands'))}
          onClose=${() => setReviewing(false)}
        />`
      }
    <//>`
  }
  if (state.notes.length) {
    return html`<${Notice} tone="warning" title=${say(words.notes)} detail=${state.notes.map(say).join('\n')}>
      ${button(words.dismiss, () => action.run('worktrees/dismiss-notes'), GHOST)}
    <//>`
  }
  return (
    state.suggested_branch &&
    html`<${BranchOffer} conversation=${sessionId} space=${state.space} suggestion=${state.suggested_branch} />`
  )
}

/** @param {{conversation: string, space: string, suggestion: string}} props */
function BranchOffer({ conversation, space, suggestion }) {
  const action = useAction(conversation)
  const naming = useAction()
  const [typed, setTyped] = React.useState(/** @type {string | null} */ (null))
  const name = typed ?? suggestion
  const create = () => name.trim() && naming.run('worktrees/name-branch', { space, name: name.trim() })
  return html`<${Notice}
    tone=${naming.problem ? 'error' : 'plain'}
    icon=${BranchIcon}
    title=${say(words.noBranch)}
    detail=${naming.problem && say(naming.problem)}
  >
    <${TextInput} className="atelier-branch-name" label=${words.newBranchName} value=${name} onChange=${setTyped} onEnter=${create} />
    ${button(words.createBranch, create)}
    ${button(words.notNow, () => action.run('worktrees/decline-branch'), GHOST)}
  <//>`
}
