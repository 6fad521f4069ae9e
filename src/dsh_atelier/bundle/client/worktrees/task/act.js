/** One action on a space at a time, with its progress and how it ended. */

import { useAction } from '../../shared/action.js'
import { call } from '../../shared/api.js'
import { button, problemLine } from '../../shared/controls.js'
import { html, React, StateDot } from '../../shared/dsh.js'
import { say } from '../../shared/language.js'
import { refresh, useQuery } from '../../shared/query.js'
import { words } from './words.js'

const MOST_NAMES = 200

/** @typedef {Atelier.Outcome & {route: string, body: {space?: string, into?: string}}} Ended */
/** @typedef {ReturnType<typeof useActing>} Acting */

/** @param {string} [space] Unless each action names its own. */
export function useActing(space) {
  const action = useAction()
  const [ended, setEnded] = React.useState(/** @type {Ended | null} */ (null))
  const [current, setCurrent] = React.useState(space)
  const [catchingUp, setCatchingUp] = React.useState(false)
  const ticket = React.useRef('')
  const progress = useQuery('worktrees/progress').data?.[current ?? '']
  /**
   * @param {string} route
   * @param {{space?: string} & Record<string, unknown>} [body]
   * @returns {Promise<Atelier.Outcome | undefined>}
   */
  async function run(route, body = {}) {
    setEnded(null)
    setCurrent(body.space ?? space)
    setCatchingUp(true)
    ticket.current = Math.random().toString(36)
    const outcome = (await action.run(`worktrees/${route}`, { space, ticket: ticket.current, ...body }))
      ?.result
    // The next click must be decided on a review that knows of this action.
    await refresh({ route: 'worktrees/review' })
    setCatchingUp(false)
    if (outcome) setEnded({ ...outcome, route, body })
    return outcome
  }
  function clear() {
    action.clear()
    setEnded(null)
  }
  // The request stays open, so that its answer can say whether the cancel came in time.
  const cancel = () => void call('worktrees/cancel', { ticket: ticket.current }).catch(action.cancel)
  return { ...action, busy: action.busy || catchingUp, run, clear, cancel, ended, progress }
}

/** @param {{acting: Acting, onResolve?: (ended: Ended) => void}} props */
export function Status({ acting: { busy, progress, problem, ended, cancel, clear }, onResolve }) {
  if (busy) {
    return html`<div className="atelier-outcome" role="status">
      <p><${StateDot} state="ongoing" /> ${say(progress?.step ?? words.working)}</p>
      ${typeof progress?.percent === 'number' && html`<progress max="100" value=${progress.percent} />`}
      <footer>${button(words.cancel, cancel, { variant: 'ghost', disabled: progress?.cancellable === false })}</footer>
    </div>`
  }
  if (!problem && !ended) return null
  const conflicts = ended?.conflicts ?? []
  return html`<div className="atelier-outcome" role=${conflicts.length ? 'alert' : 'status'}>
    ${problemLine(problem)}
    ${ended && html`<p>${conflicts.length ? say(words.refused(say(ended.summary))) : say(ended.summary)}</p>`}
    ${conflicts.length > 0 && html`<${Names} names=${conflicts} count=${conflicts.length + (ended?.more_conflicts ?? 0)} />`}
    <footer>
      ${ended?.link && html`<a href=${ended.link} target="_blank" rel="noreferrer">${say(words.pullRequest)}</a>`}
      ${ended?.resolvable && onResolve && button(words.resolve, () => onResolve(ended))}
      ${button(words.dismiss, clear, { variant: 'ghost' })}
    </footer>
  </div>`
}

/** @param {{names: string[], count?: number}} props `count` is the length of the whole list. */
export function Names({ names, count = names.length }) {
  const shown = names.slice(0, MOST_NAMES)
  return html`<ul className="atelier-names" tabIndex="0">
    ${shown.map((name) => html`<li key=${name}>${name}</li>`)}
    ${count > shown.length && html`<li>${say(words.more(count - shown.length))}</li>`}
  </ul>`
}

/** @param {{heading: Atelier.Text, names?: string[], count?: number, warning?: boolean}} props */
export const NamedList = ({ heading, names = [], count, warning }) =>
  names.length > 0 &&
  html`<div>
    <p className=${warning ? 'atelier-caption atelier-warning' : 'atelier-caption'}>${say(heading)}</p>
    <${Names} names=${names} count=${count} />
  </div>`
