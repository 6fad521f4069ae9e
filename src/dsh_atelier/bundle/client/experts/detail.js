/** All about one card or expert, and what can be done with it. */
import { useAction } from '../shared/action.js'
import { button, problemLine } from '../shared/controls.js'
import { Dialog } from '../shared/dialog.js'
import { html, React } from '../shared/dsh.js'
import { say } from '../shared/language.js'
import { useQuery } from '../shared/query.js'
import { Identity } from './card.js'
import { words } from './words.js'

/** @param {import('./section.js').Navigation & {kind: 'offer' | 'expert', id: string}} props */
export function Detail({ kind, id: key, show, conversation }) {
  const { data: detail, failure } = useQuery(
    `experts/${kind}`,
    kind === 'offer' ? { key } : { key, conversation },
  )
  const action = useAction()
  const [outcome, setOutcome] = React.useState(/** @type {Atelier.ExpertOutcome | undefined} */ (undefined))
  const [confirming, setConfirming] = React.useState(false)
  const top = React.useRef(/** @type {HTMLElement | null} */ (null))
  // Also after an action, whose button is gone by then.
  React.useEffect(() => {
    if (!action.busy && !outcome?.conflicts.length) top.current?.querySelector('button')?.focus()
  }, [action.busy, outcome])

  /** @param {string} [resolution] */
  async function install(resolution) {
    setOutcome(undefined)
    setOutcome(
      (await action.run('experts/install', { key, update: detail?.state !== 'available', resolution }))
        ?.result,
    )
  }
  async function uninstall() {
    setConfirming(false)
    const result = (await action.run('experts/uninstall', { key }))?.result
    setOutcome(result)
    if (kind === 'expert' && result?.backups.length === 0) show(null)
  }

  const gone = failure?.status === 404
  const off = { disabled: action.busy }
  const backups = outcome?.backups.join(', ')
  return html`<div className="atelier-detail" ref=${top}>
    <div className="atelier-toolbar">
      ${button(words.back, () => show(null), { variant: 'ghost' })}
      <span />
      ${
        detail &&
        !gone &&
        actionsFor(kind, detail, { install, show, uninstall: () => setConfirming(true) }).map(
          ([label, run, variant]) =>
            html`<span key=${label.en}>${button(label, run, { ...off, variant })}</span>`,
        )
      }
    </div>
    ${backups ? html`<p role="status">${say(words.backups(backups))}</p>` : problemLine(action.problem ?? failure?.text)}
    ${!detail && !failure && html`<p role="status">${say(words.loading)}</p>`}
    ${detail && !gone && html`<${Facts} detail=${detail} />`}
    ${
      detail &&
      confirming &&
      html`<${Dialog}
        title=${words.uninstallTitle(say(detail.look.team ?? detail.look.title))}
        description=${words.uninstallHint}
        confirm=${words.uninstall}
        onConfirm=${uninstall}
        onClose=${() => setConfirming(false)}
      />`
    }
    ${
      Boolean(outcome?.conflicts.length) &&
      html`<${Dialog}
        title=${words.conflicts}
        description=${words.conflictsHint}
        confirm=${words.keepMine}
        onConfirm=${() => install('mine')}
        other=${{ label: words.takeNew, run: () => install('theirs') }}
        onClose=${() => setOutcome(undefined)}
      >
        <pre className="atelier-text">${outcome?.conflicts.join('\n')}</pre>
      <//>`
    }
  </div>`
}

/**
 * @param {'offer' | 'expert'} kind
 * @param {Atelier.ExpertDetail} detail
 * @param {{install: () => void, uninstall: () => void, show: import('./section.js').Navigation['show']}} run
 * @returns {[Atelier.Text, () => void, 'outline' | 'primary'][]}
 */
function actionsFor(kind, detail, { install, uninstall, show }) {
  const { state, refused, removable, form, origin, look } = detail
  const isOffer = kind === 'offer'
  /** @type {[unknown, Atelier.Text, () => void, 'outline' | 'primary'][]} */
  const all = [
    [isOffer ? state !== 'available' : removable, words.uninstall, uninstall, 'outline'],
    [form, words.duplicate, () => show({ kind: 'form', expert: detail, copy: true }), 'outline'],
    [form && origin !== 'project', words.edit, () => show({ kind: 'form', expert: detail }), 'primary'],
    [state === 'available' && !refused, look.team ? words.installTeam : words.install, install, 'primary'],
    [state === 'update', words.doUpdate, install, 'primary'],
    [isOffer && state === 'broken', words.repair, install, 'primary'],
  ]
  return all.filter(([offered]) => offered).map(([, ...action]) => action)
}

/** @param {{detail: Atelier.ExpertDetail}} props */
function Facts({ detail }) {
  const { look, problem, folder, team, notes, allow, skills, text } = detail
  /**
   * @param {Atelier.Text} heading
   * @param {React.ReactNode[]} items
   */
  const list = (heading, items) =>
    items.length > 0 &&
    html`<section>
      <h3>${say(heading)}</h3>
      <ul>${items.map((item, index) => html`<li key=${index}>${item}</li>`)}</ul>
    </section>`
  return html`<div>
    <${Identity} card=${detail} />
    <p>${say(look.description)}</p>
    <p><code>${detail.key}</code> · ${folder}</p>
    ${problemLine(problem)} ${list(words.team, team.length ? [team.map(say).join(' · ')] : [])}
    ${list(words.shortcomings, notes.map(say))} ${list(words.onlyTools, allow.length ? [allow.join(', ')] : [])}
    ${list(
      words.skills,
      skills.map(
        ({ name, description }) =>
          html`<span className="atelier-skill" title=${description}><code>${name}</code> ${description}</span>`,
      ),
    )}
    ${
      text &&
      html`<section>
        <h3>${say(words.modelText([...text].length))}</h3>
        <pre className="atelier-text" tabIndex="0">${text}</pre>
      </section>`
    }
  </div>`
}
