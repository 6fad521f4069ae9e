/** DSH's modal, with a Cancel button and one action. */
import { problemLine } from './controls.js'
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
 * @param {{label: Atelier.Text, run: () => void}} [props.other] A second action.
 * @param {() => void} props.onConfirm
 * @param {() => void} [props.onClose] Absent during work that cannot be cancelled.
 * @param {React.ReactNode} [props.children]
 */
export function Dialog({
  title,
  description,
  confirm,
  disabled,
  problem,
  other,
  onConfirm,
  onClose,
  children,
}) {
  const footer = html`<${React.Fragment}>
    <${Button} variant="outline" disabled=${!onClose} onClick=${onClose}>${say(CANCEL)}<//>
    ${other && html`<${Button} variant="outline" onClick=${other.run}>${say(other.label)}<//>`}
    <${Button} variant="primary" disabled=${disabled} onClick=${onConfirm}>${say(confirm)}<//>
  <//>`
  return html`<${Modal}
    open
    title=${say(title)}
    description=${description && say(description)}
    closeLabel=${say(CLOSE)}
    footer=${footer}
    onClose=${() => onClose?.()}
  >
    ${children} ${problemLine(problem)}
  <//>`
}
