/** A space's setup and run commands, its ports, and the ignored files that it was given. */
import { useAction } from '../../shared/action.js'
import { button, problemLine } from '../../shared/controls.js'
import { Dialog } from '../../shared/dialog.js'
import { html, React } from '../../shared/dsh.js'
import { say } from '../../shared/language.js'
import { useQuery } from '../../shared/query.js'
import { Names } from './act.js'
import { words } from './words.js'

/** @param {{space: string}} props */
export function Commands({ space }) {
  const { data, failure } = useQuery('worktrees/commands', { space })
  if (!data) return problemLine(failure?.text) ?? html`<p className="atelier-empty">${say(words.loading)}</p>`
  return html`<section className="atelier-commands">
    ${problemLine(data.problem)}
    ${!data.commands.length && !data.problem && html`<p className="atelier-caption">${say(words.noCommands)}</p>`}
    ${data.commands.map((command) => html`<${Command} key=${command.name} space=${space} command=${command} port=${data.ports[0]} />`)}
    <h4>${say(words.ports)}</h4>
    <p className="atelier-caption">${say(words.portRange(...data.ports))}</p>
    <h4>${say(words.included)}</h4>
    ${data.included.length ? html`<${Names} names=${data.included} />` : html`<p className="atelier-caption">${say(words.noneIncluded)}</p>`}
  </section>`
}

/** @param {{space: string, command: Atelier.SpaceCommand, port: number}} props */
function Command({ space, command, port }) {
  const { name, text, approved, job } = command
  const action = useAction()
  const [asking, setAsking] = React.useState(false)
  const start = () =>
    action.run('worktrees/start-command', { space, name, approving: approved ? null : text })
  const running = job?.outcome === 'running'
  return html`<div>
    <header>
      <h4>${say(words.command[name])}</h4>
      <small role="status">${job && say(job.outcome === 'failed' ? words.failedWith(job.status) : words.outcome[job.outcome])}</small>
      ${running && name === 'run' && html`<a href=${`http://localhost:${port}/`} target="_blank" rel="noreferrer">localhost:${port}</a>`}
      ${running ? button(words.stop, () => action.run('worktrees/stop-command', { space, name })) : button(words.start, () => (approved ? start() : setAsking(true)))}
    </header>
    <pre>${text}</pre>
    ${job?.output && html`<div className="atelier-output" role="log" tabIndex="0"><pre>${job.output}</pre></div>`}
    ${problemLine(action.problem)}
    ${asking && html`<${Approval} command=${command} onApprove=${start} onClose=${() => setAsking(false)} />`}
  </div>`
}

/** @param {{command: Atelier.SpaceCommand, onApprove: () => void, onClose: () => void}} props */
export function Approval({ command, onApprove, onClose }) {
  // Text that changes while it is being read must be read again.
  const [read] = React.useState(command.text)
  React.useEffect(() => void (read !== command.text && onClose()))
  function approve() {
    onClose()
    onApprove()
  }
  return html`<${Dialog} title=${words.approveTitle} description=${words.approveHint} confirm=${words.approve} onConfirm=${approve} onClose=${onClose}>
    <div className="atelier-commands"><pre>${read}</pre></div>
  <//>`
}
