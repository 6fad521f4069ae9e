/** A setting that is typed and then saved. */
import { useAction } from './action.js'
import { button, problemLine, TextInput } from './controls.js'
import { html, React } from './dsh.js'
import { say } from './language.js'

const CANCEL = { en: 'Cancel', zh: '取消' }

/**
 * One line to fill in. With `saved` it changes a value; without, it adds one.
 * @param {{label: Atelier.Text, hint: Atelier.Text, submit: Atelier.Text, saved?: string, route: string, body: (text: string) => object}} props
 */
export function Entry({ label, hint, submit, saved = '', route, body }) {
  const [typed, setTyped] = React.useState(/** @type {string | null} */ (null))
  const action = useAction()
  const text = typed ?? saved
  const ready = text.trim() !== saved && !action.busy
  async function send() {
    if (ready && (await action.run(route, body(text.trim())))) setTyped(null)
  }
  return html`<div className="atelier-entry">
    ${say(label)}
    <div className="atelier-toolbar">
      <${TextInput} label=${label} placeholder=${hint} value=${text} onChange=${setTyped} onEnter=${send} />
      ${action.busy ? button(CANCEL, action.cancel) : button(submit, send, { disabled: !ready })}
    </div>
    ${problemLine(action.problem)}
  </div>`
}
