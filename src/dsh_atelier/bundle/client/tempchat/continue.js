/** Choosing the project in which a temporary chat goes on. */
import { useAction } from '../shared/action.js'
import { Dialog } from '../shared/dialog.js'
import { html, React } from '../shared/dsh.js'
import { say } from '../shared/language.js'
import { beginNavigation, openConversation } from '../shared/navigation.js'
import { words } from './words.js'

/** @param {Page.SessionProps & {root: string, onClose: () => void}} props */
export function ContinueDialog({ ctx, sessionId, useWorkspaces, root, onClose }) {
  const projects = useWorkspaces(({ items }) => items).filter(({ path }) => path !== root)
  const [chosen, setChosen] = React.useState(projects[0]?.path)
  const [unopened, setUnopened] = React.useState(/** @type {string | null} */ (null))
  const action = useAction(sessionId)

  async function go() {
    const navigation = beginNavigation(ctx)
    const id = unopened ?? (await action.run('tempchat/continue', { workspace: chosen }))?.result.sessionId
    if (!id) return
    if (await openConversation(ctx, id, navigation)) onClose()
    else setUnopened(id)
  }

  return html`<${Dialog}
    title=${words.continueTitle}
    description=${words.continueHint}
    confirm=${action.busy ? words.copying : unopened ? words.reopen : words.go}
    disabled=${action.busy || !chosen}
    problem=${unopened ? words.notOpened : action.problem}
    onConfirm=${go}
    onClose=${action.busy ? undefined : onClose}
  >
    <div className="atelier-projects" role="radiogroup" aria-label=${say(words.continueTitle)}>
      ${projects.length === 0 && say(words.noProject)}
      ${projects.map(
        ({ path, title }) => html`<label key=${path}>
          <input type="radio" name="project" checked=${path === chosen} onChange=${() => setChosen(path)} />
          <span className="atelier-clip">${title}</span>
          <small className="atelier-clip" title=${path}>${path}</small>
        </label>`,
      )}
    </div>
  <//>`
}
