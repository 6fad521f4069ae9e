/** DSH's modal, with a Cancel button and one action. */
import { Button, html, Modal, React } from './dsh.js'
import { say } from './language.js'

const CANCEL = { en: 'Cancel', zh: '取消' }
const CLOSE = { en: 'Close', zh: '关闭' }

/**
 * @param {object} props
 * @param {Atelier.Text} props.title
 * @param {Atelier.Text} [props.description]
 * @param {Atelier.Text} props.confirm
 * @param {boolean} [props.disabled]
 * @param {Atelier.Text | null} [props.problem]
 * @param {string} [props.className]
 * @param {() => void} props.onConfirm
 * @param {() => void} props.onClose
 * @param {React.ReactNode} [props.children]
 */
export function Dialog({
  title,
  description,
  confirm,
  disabled,
  problem,
  className,
  onConfirm,
  onClose,
  children,
}) {
  const footer = html`<${React.Fragment}>
    <${Button} variant="outline" onClick=${onClose}>${say(CANCEL)}<//>
    <${Button} variant="primary" disabled=${disabled} onClick=${onConfirm}>${say(confirm)}<//>
  <//>`
  return html`<${Modal}
    open
    className=${className}
    title=${say(title)}
    description=${description && say(description)}
    closeLabel=${say(CLOSE)}
    footer=${footer}
    onClose=${onClose}
  >
    ${children} ${problem && html`<p className="atelier-problem" role="alert">${say(problem)}</p>`}
  <//>`
}
