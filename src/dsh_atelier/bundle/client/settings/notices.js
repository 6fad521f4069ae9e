/** What is amiss with the installation, and the command that mends it. */
import { useAction } from '../shared/action.js'
import { button } from '../shared/controls.js'
import { html, React, StateDot, WarningIcon, writeClipboard } from '../shared/dsh.js'
import { say } from '../shared/language.js'
import { useQuery } from '../shared/query.js'

const COPY = { en: 'Copy', zh: '复制' }
const COPIED = { en: 'Copied', zh: '已复制' }
const RETRY = { en: 'Try again', zh: '重试' }
const RUN = { en: 'Run this in a terminal, then try again:', zh: '请在终端中运行以下命令，然后重试：' }

export const useTrouble = () => useQuery('helper/status').data

/** @param {{trouble: Atelier.Trouble}} props */
export function Trouble({ trouble: { text, detail, command, busy } }) {
  const action = useAction()
  return html`<${Box} text=${text} busy=${busy}>
    ${detail && html`<samp>${detail}</samp>`}
    ${command && html`<span>${say(RUN)}</span><${Command} command=${command} />`}
    ${!busy && button(RETRY, () => action.run('helper/retry'))}
  <//>`
}

export function Notices() {
  const notices = useQuery('settings/notices').data ?? []
  return notices.map(
    ({ text, command }) => html`<${Box} key=${text.en} text=${text}>
      ${command && html`<${Command} command=${command} />`}
    <//>`,
  )
}

/** @param {{text: Atelier.Text, busy?: boolean, children: React.ReactNode}} props */
function Box({ text, busy, children }) {
  return html`<aside className="atelier-settings-notice" role="status">
    <i>${busy ? html`<${StateDot} state="ongoing" />` : html`<${WarningIcon} size=${16} />`}</i>
    <div><span>${say(text)}</span>${children}</div>
  </aside>`
}

/** @param {{command: string}} props */
function Command({ command }) {
  const [copied, setCopied] = React.useState('')
  const copy = async () => (await writeClipboard(command)) && setCopied(command)
  return html`<div className="atelier-settings-command">
    <code>${command}</code>
    ${button(copied === command ? COPIED : COPY, copy, { variant: 'ghost' })}
  </div>`
}
