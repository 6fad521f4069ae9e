/** Choosing a conversation's expert, beside the input. */
import { useAction } from '../shared/action.js'
import { Chip } from '../shared/chip.js'
import { Button, html, PersonIcon, React } from '../shared/dsh.js'
import { say, useLanguage } from '../shared/language.js'
import { Picker } from '../shared/picker.js'
import { useQuery, useSteadyQuery } from '../shared/query.js'
import { useSendBlock } from '../shared/send-block.js'
import { Avatar } from './avatar.js'
import { words } from './words.js'

/** @param {Page.SessionProps} props */
export function Capsule({ ctx, sessionId: conversation, useSessions }) {
  useLanguage()
  // Whether a role is kept depends on the preset, which the sidecar does not hear of.
  const preset = useSessions(({ byId }) => byId[conversation]?.projectionValues?.agentPreset)
  const state = useQuery('experts/state', { conversation }, preset).data
  const anchor = React.useRef(null)
  const [open, setOpen] = React.useState(false)
  const action = useAction(conversation)
  useSendBlock(ctx, conversation, action.busy)
  if (!state || !(state.enabled || state.expert)) return null

  const { expert } = state
  const [warning, hint] = caveat(state)
  function close() {
    setOpen(false)
    action.clear()
  }
  return html`<span ref=${anchor} className="atelier-capsule">
    <${Chip}
      name=${say(words.expert)}
      icon=${PersonIcon}
      lead=${expert && html`<${Avatar} card=${expert} size=${18} />`}
      label=${say(expert?.look.title ?? words.expert)}
      terse=${!expert}
      warning=${warning && say(warning)}
      hint=${say(hint)}
      open=${open}
      onClick=${() => (open ? close() : setOpen(true))}
    />
    ${open && html`<${ExpertMenu} conversation=${conversation} anchor=${anchor} chosen=${expert?.key} action=${action} onClose=${close} />`}
  </span>`
}

/**
 * @param {Atelier.ExpertState} state
 * @returns {[Atelier.Text | undefined, Atelier.Text]}
 */
function caveat({ expert, queued, dropped }) {
  if (queued) return [words.queued, words.queuedHint]
  if (dropped) return [words.dropped, words.droppedHint]
  return expert?.problem ? [words.unavailable, expert.problem] : [undefined, words.capsuleHint]
}

/**
 * @param {object} props
 * @param {string} props.conversation
 * @param {React.RefObject<HTMLElement>} props.anchor
 * @param {string | undefined} props.chosen
 * @param {import('../shared/action.js').Action} props.action
 * @param {() => void} props.onClose
 */
function ExpertMenu({ conversation, anchor, chosen, action, onClose }) {
  const [query, setQuery] = React.useState('')
  const { data: experts, failure, stale } = useSteadyQuery('experts/list', { conversation, query })

  /** @param {string | null} key */
  async function choose(key) {
    if (!(await action.run('experts/choose', { key }))) return
    onClose()
    anchor.current?.querySelector('button')?.focus()
  }

  const rows = (experts ?? []).map((card) => ({
    key: card.key,
    label: say(card.look.title),
    lead: html`<${Avatar} card=${card} size=${22} />`,
    detail: detailOf(card),
    checked: card.key === chosen,
    pick: () => choose(card.key),
  }))
  const none = {
    key: '',
    label: say(words.none),
    icon: PersonIcon,
    checked: !chosen,
    pick: () => choose(null),
  }
  const problem = action.problem ?? failure?.text
  const note = experts ? rows.length === 0 && (query ? words.noMatch : words.noneYet) : words.loading
  return html`<${Picker}
    anchor=${anchor}
    placeholder=${say(words.search)}
    query=${query}
    onQuery=${setQuery}
    rows=${rows}
    stale=${stale}
    actions=${query ? [] : [none]}
    status=${problem ? { text: say(problem), tone: 'error' } : note ? { text: say(note) } : undefined}
    onClose=${onClose}
  />`
}

/** @param {Atelier.ExpertCard} card */
function detailOf({ problem, origin, look: { team, leads } }) {
  if (problem) return say(words.unavailable)
  if (origin === 'project') return say(words.fromRepository)
  return team ? `${leads ? `${say(words.lead)} · ` : ''}${say(team)}` : undefined
}

/** @param {Page.SessionProps} props */
export function QuickPrompts({ sessionId, useSession, useInput, inputActions }) {
  useLanguage()
  const prompts = useQuery('experts/state', { conversation: sessionId }).data?.expert?.look.prompts
  const blank = useSession((session) => session.blank && !session.promptAttempted)
  const typed = useInput((input) => input.draft.trim())
  // A prompt replaces the draft, so none is offered over the user's own words.
  if (!blank || !prompts?.length || (typed && !prompts.some((prompt) => say(prompt) === typed))) return null
  return html`<div className="atelier-dock atelier-prompts">
    ${prompts.slice(0, 4).map(
      (
        prompt,
      ) => html`<${Button} key=${prompt.en} size="sm" variant="outline" title=${say(prompt)} onClick=${() => inputActions.setDraft(say(prompt))}>
        <span className="atelier-clip">${say(prompt)}</span>
      <//>`,
    )}
  </div>`
}
